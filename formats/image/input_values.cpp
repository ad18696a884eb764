#include "formats/image/input_values.hpp"

#include <algorithm>
#include <cmath>

#include "lib/base/error.hpp"
#include "lib/network/network.hpp"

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
                                  const InputDomain& domain, const std::string& place,
                                  std::span<const double> all) {
  const auto all_fit = [&](const InputDomain& advised, bool scaled) {
    for (auto rest = all; !rest.empty(); rest = rest.subspan(numbers.size())) {
      if (on_grid(rest.first(numbers.size()), advised, scaled).size() < numbers.size())
        return false;
    }
    return true;
  };
  constexpr const char* kTableAdvice = "give each column's range and step with --features";
  const auto [low, high] = domain.ranges[input];
  const auto off = std::ranges::find_if(
      numbers, [](double number) { return !is_near_integer(number, kPlainTolerance); });
  if (off == numbers.end()) {
    const auto [least, most] = std::ranges::minmax(all);
    const bool fits = std::max(-least, most) <= kLargestUnitValue && least < most &&
                      all_fit(integer_domain(static_cast<int>(numbers.size()),
                                             {std::lround(least), std::lround(most)}),
                              false);
    fail("{}: input {} is {:g}, outside the range {}:{}; correct it, or {}", place, input,
         numbers[input], low, high,
         fits ? fmt::format("give --range {:.0f}:{:.0f}", least, most) : kTableAdvice);
  }
  const std::string found = fmt::format("{}: input {} is {:g}, but inputs are integers", place,
                                        off - numbers.begin(), *off);
  for (const float divide : {static_cast<float>(high), 255.0F, 256.0F}) {
    InputDomain advised = domain;
    advised.divide.assign(numbers.size(), divide);
    if (divide <= 1 || !all_fit(advised, true)) continue;
    fail("{0}; give --divide {1} if the model takes these floats, or else multiply them by {1}",
         found, divide);
  }
  fail("{}; give the --divide, --mean and --std that made these floats from integers, or {}", found,
       kTableAdvice);
}

}  // namespace

Point to_input_values(std::span<const double> numbers, bool fractional, const InputDomain& domain,
                      const std::string& place, const AllNumbers& all_numbers) {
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
  if (!plain_fits) refuse_off_grid(numbers, plain.size(), domain, place, all_numbers());
  return plain;
}

}  // namespace bnn
