#include "lib/network/input_domain.hpp"

#include <bit>
#include <cmath>

namespace bnn {

float InputDomain::to_float(int input, InputValue value) const {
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
