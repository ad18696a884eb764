#pragma once

#include "tools/common/program.hpp"

namespace bnn {

// The option `threads`; without it, every core that this process may use.
int read_threads(const Arguments& arguments);

}  // namespace bnn
