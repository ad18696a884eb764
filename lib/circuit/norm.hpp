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

// What a change adds to a sum that exceeds `limit` exactly when the cost in the norm does.
inline std::int64_t charge(Norm norm, std::int64_t limit, std::int64_t change) {
  const std::int64_t cost = change_cost(norm, change);
  if (cost > limit) return limit + 1;
  return norm == Norm::Infinity ? 0 : cost;
}

// The least change that leads from one cell into the other.
inline std::int64_t gap_between(Interval from, Interval to) {
  return std::max({std::int64_t{0}, to.low - from.high, from.low - to.high});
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
