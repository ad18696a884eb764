#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "lib/base/types.hpp"

namespace bnn {

// A cost is a distance in the norm, except under L2, where it is the squared distance.
enum class Norm { Infinity, Zero, One, Two };

// The cost of changing one input by `change`.
inline std::int64_t change_cost(Norm norm, std::int64_t change) {
  if (norm == Norm::Zero) return change != 0 ? 1 : 0;
  return norm == Norm::Two ? change * change : std::abs(change);
}

inline std::int64_t combine_costs(Norm norm, std::int64_t first, std::int64_t second) {
  return norm == Norm::Infinity ? std::max(first, second) : first + second;
}

inline std::int64_t cost_between(Norm norm, const Point& from, const Point& to) {
  std::int64_t cost = 0;
  for (std::size_t input = 0; input < from.size(); ++input) {
    cost = combine_costs(norm, cost, change_cost(norm, to[input] - from[input]));
  }
  return cost;
}

}  // namespace bnn
