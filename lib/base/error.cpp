#include "lib/base/error.hpp"

namespace bnn {

void broken_invariant(const char* function, int line) {
  throw std::logic_error(
      fmt::format("internal error in {}, line {}; please report it", function, line));
}

}  // namespace bnn
