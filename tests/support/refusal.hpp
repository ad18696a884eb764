#pragma once

#include <string>

#include "lib/base/error.hpp"

namespace bnn::test {

// The message with which the call refuses its input; "accepted" if it does not.
template <typename Call>
std::string refusal(Call call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace bnn::test
