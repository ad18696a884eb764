#include "formats/image/input_values.hpp"

#include <algorithm>
#include <cmath>

#include "lib/base/error.hpp"

namespace bnn {

namespace {

// In steps: the noise of float32 arithmetic, and that of a scaled value printed to four decimals.
constexpr double kPlainTolerance = 1e-4;
constexpr double kScaledTolerance = 0.02;

bool is_near_integer(double value, double tolerance) {
  return std::abs(value - std::round(value)) <= tolerance;
}

// The longest start of the numbers that lies on the grid.
Point on_grid(std::span<const double> numbers, const InputDomain& domain, bool scaled) {
  Point point;
  point.reserve(numbers.size());
  for (std::size_t input = 0; input < numbers.size(); ++input) {
    double value = numbers[input];
    if (scaled)
      value = (value * domain.deviation[input] + domain.mean[input]) * domain.divide[input];
    if (!(std::abs(value) < 1e15)) break;
    const auto nearest = static_cast<InputValue>(value + (value < 0 ? -0.5 : 0.5));
    const double error = std::abs(value - static_cast<double>(nearest));
    if (error > (scaled ? kScaledTolerance : kPlainTolerance)) break;
    if (!domain.ranges[input].contains(nearest)) break;
    point.push_back(nearest);
  }
  return point;
}

[[noreturn]] void refuse_off_grid(std::span<const double> numbers, std::size_t input,
                                  const InputDomain& domain, const std::string& place) {
  const auto [low, high] = domain.ranges[input];
  const auto all_steps_of = [&](double divide) {
    return std::all_of(numbers.begin(), numbers.end(), [&](double number) {
      return is_near_integer(number * divide, divide == 1 ? kPlainTolerance : kScaledTolerance);
    });
  };
  if (all_steps_of(1)) {
    const auto [least, most] = std::minmax_element(numbers.begin(), numbers.end());
    fail("{}: input {} is {:g}, outside the range {}:{}; correct it, or give --range {:.0f}:{:.0f}",
         place, input, numbers[input], low, high, *least, *most);
  }
  const auto off = std::find_if(numbers.begin(), numbers.end(), [](double number) {
    return !is_near_integer(number, kPlainTolerance);
  });
  const std::string found = fmt::format("{}: input {} is {:g}, but inputs are integers", place,
                                        off - numbers.begin(), *off);
  for (const double divide : {static_cast<double>(high), 255.0, 256.0}) {
    if (divide <= 1 || divide == domain.divide[input] || !all_steps_of(divide)) continue;
    fail("{0}; give --divide {1} if the model takes these floats, or else multiply them by {1}",
         found, divide);
  }
  fail(
      "{}; give the --divide, --mean and --std that made these floats from integers, or round them",
      found);
}

}  // namespace

Point to_input_values(std::span<const double> numbers, bool fractional, const InputDomain& domain,
                      const std::string& place) {
  Point plain = on_grid(numbers, domain, false);
  const bool plain_fits = plain.size() == numbers.size();
  // A black and white picture as the floats 0 and 1 is on both grids.
  const auto is_unit = [](InputValue value) { return std::abs(value) <= 1; };
  const bool doubtful =
      domain.ranges.front().size() > 3 && std::all_of(plain.begin(), plain.end(), is_unit);
  if (fractional && (!plain_fits || doubtful)) {
    Point scaled = on_grid(numbers, domain, true);
    if (scaled.size() == numbers.size()) {
      if (!plain_fits || scaled == plain) return scaled;
      fail(
          "{}: its floats could be input values, or those values after --divide, --mean and "
          "--std; save the input values as integers",
          place);
    }
  }
  if (!plain_fits) refuse_off_grid(numbers, plain.size(), domain, place);
  return plain;
}

}  // namespace bnn
