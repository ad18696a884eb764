#pragma once

#include "lib/network/input_domain.hpp"

namespace bnn::test {

inline std::vector<Point> every_point(const InputDomain& domain) {
  std::vector<Point> points{{}};
  for (const Interval range : domain.ranges) {
    std::vector<Point> longer;
    for (const Point& point : points) {
      for (InputValue value = range.low; value <= range.high; ++value) {
        longer.emplace_back(point).push_back(value);
      }
    }
    points = std::move(longer);
  }
  return points;
}

}  // namespace bnn::test
