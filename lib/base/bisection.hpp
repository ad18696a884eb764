#pragma once

#include <numeric>

#include "lib/base/types.hpp"

namespace bnn {

// The first of the integers that passes, or the one after them. Those above it must pass too.
template <typename Test>
std::int64_t first_passing(Interval integers, Test passes) {
  while (integers.low <= integers.high) {
    const std::int64_t middle = std::midpoint(integers.low, integers.high);
    passes(middle) ? integers.high = middle - 1 : integers.low = middle + 1;
  }
  return integers.low;
}

}  // namespace bnn
