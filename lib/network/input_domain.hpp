#pragma once

#include <vector>

#include "lib/base/types.hpp"

namespace bnn {

// The values that each input can take, and the floats that the graph sees for them.
struct InputDomain {
  enum class Kind {
    Integers,  // (value / divide - mean) / deviation, in float32, one operation at a time
    Floats,    // every float32 in a range, numbered by float_ordinal
    Grid,      // grid[input][value]
  };

  Kind kind = Kind::Integers;
  std::vector<Interval> ranges;                // one per input
  std::vector<float> divide, mean, deviation;  // Integers: one per input
  std::vector<std::vector<float>> grid;        // Grid: ascending
  bool covers = false;  // Grid: a value also stands for the floats up to the next

  float to_float(int input, InputValue value) const;
  std::vector<float> to_floats(const Point& point) const;
  bool operator==(const InputDomain&) const = default;
};

// Unscaled integers, the same range for every input.
InputDomain integer_domain(int input_count, Interval range);

// Numbers the finite floats in ascending order; both zeros are 0.
InputValue float_ordinal(float value);
float float_from_ordinal(InputValue ordinal);

}  // namespace bnn
