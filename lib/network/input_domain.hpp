#pragma once

#include <optional>
#include <vector>

#include "lib/base/types.hpp"

namespace bnn {

// The numbers start, start + step and so on, as the decimals that they stand for.
struct Progression {
  Progression(double first, double distance, std::int64_t last);
  double at(InputValue value) const;
  // The value whose float32 is that of the number, if there is one. It may lie outside the range.
  std::optional<InputValue> value_of(double number) const;

  double start = 0, step = 1;
  double scale = 1;  // a power of ten that makes whole numbers of them
  bool operator==(const Progression&) const = default;
};

// The values that each input can take, and the floats that the graph sees for them.
struct InputDomain {
  enum class Kind {
    Integers,  // (value / divide - mean) / deviation, in float32, one operation at a time
    Floats,    // every float32 in a range, numbered by float_ordinal
    Grid,      // grid[input][value]
    Steps,     // steps[input].at(value): the features of a table, in the model's own units
  };

  Kind kind = Kind::Integers;
  std::vector<Interval> ranges;                // one per input
  std::vector<float> divide, mean, deviation;  // Integers: one per input
  std::vector<std::vector<float>> grid;        // Grid: ascending
  bool covers = false;  // Grid: a value also stands for the floats up to the next
  std::vector<Progression> steps;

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
