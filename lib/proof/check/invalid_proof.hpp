#pragma once

#include <utility>

#include "lib/base/error.hpp"

namespace bnn::proof {

// A proof that can be read, but is wrong.
class InvalidProof : public Error {
 public:
  using Error::Error;
};

template <typename... Args>
[[noreturn]] void reject(fmt::format_string<Args...> message, Args&&... args) {
  throw InvalidProof(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace bnn::proof
