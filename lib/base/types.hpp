#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <vector>

namespace bnn {

// What one input holds before scaling: a pixel value, or the ordinal of a real value.
using InputValue = std::int64_t;

// A value for every input, in the model's row-major order.
using Point = std::vector<InputValue>;

using Shape = std::vector<std::int64_t>;

struct ClassIndex {
  int value = 0;
  auto operator<=>(const ClassIndex&) const = default;
};

// The integers from low to high, both included.
struct Interval {
  std::int64_t low = 0;
  std::int64_t high = 0;

  std::int64_t size() const { return high - low + 1; }
  bool contains(std::int64_t value) const { return low <= value && value <= high; }
  std::int64_t nearest(std::int64_t value) const { return std::clamp(value, low, high); }
  bool operator==(const Interval&) const = default;
};

}  // namespace bnn
