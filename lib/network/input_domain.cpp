#include "lib/network/input_domain.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace bnn {

// Fourteen digits are free of the noise that makes -0.3 + 3 * 0.1 more than 0.
Progression::Progression(double first, double distance, std::int64_t last)
    : start(first), step(distance) {
  const double size =
      std::max({std::fabs(start), std::fabs(start + step * static_cast<double>(last)), step});
  while (size * scale < 1e13) scale *= 10;
}

double Progression::at(InputValue value) const {
  return std::round((start + step * static_cast<double>(value)) * scale) / scale + 0.0;
}

std::optional<InputValue> Progression::value_of(double number) const {
  const double steps = std::round((number - start) / step);
  if (!(std::fabs(steps) < 0x1p40)) return std::nullopt;
  const auto value = static_cast<InputValue>(steps);
  return static_cast<float>(at(value)) == static_cast<float>(number) ? std::optional(value)
                                                                     : std::nullopt;
}

float InputDomain::to_float(int input, InputValue value) const {
  if (kind == Kind::Steps) return static_cast<float>(steps[input].at(value));
  if (kind == Kind::Floats) return float_from_ordinal(value);
  if (kind == Kind::Grid) return grid[input][value];
  return (static_cast<float>(value) / divide[input] - mean[input]) / deviation[input];
}

std::vector<float> InputDomain::to_floats(const Point& point) const {
  std::vector<float> floats(point.size());
  for (int input = 0; input < point.size(); ++input) floats[input] = to_float(input, point[input]);
  return floats;
}

InputDomain integer_domain(int input_count, Interval range) {
  InputDomain domain;
  domain.ranges.assign(input_count, range);
  domain.divide.assign(input_count, 1);
  domain.mean.assign(input_count, 0);
  domain.deviation.assign(input_count, 1);
  return domain;
}

InputValue float_ordinal(float value) {
  const InputValue magnitude = std::bit_cast<std::int32_t>(std::fabs(value));
  return value < 0 ? -magnitude : magnitude;
}

float float_from_ordinal(InputValue ordinal) {
  const auto magnitude = std::bit_cast<float>(static_cast<std::int32_t>(std::abs(ordinal)));
  return ordinal < 0 ? -magnitude : magnitude;
}

}  // namespace bnn
