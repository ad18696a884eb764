#pragma once

#include <string_view>

namespace bnn::test {

// Each target defines this. A refusal (Error) is fine; any other exception is a finding.
void fuzz(std::string_view bytes);

}  // namespace bnn::test
