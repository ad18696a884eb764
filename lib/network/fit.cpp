#include "lib/network/fit.hpp"

#include <bit>

#include "lib/base/error.hpp"
#include "lib/graph/exact_sum.hpp"
#include "lib/network/rounding.hpp"

namespace bnn {
namespace {

constexpr double kFitTolerance = 0x1p-21;  // of the largest magnitude: a few float32 roundings

// The largest step of which all `values` - `origin` are near multiples, the farthest of them being
// at most `most` steps away.
std::optional<double> common_step(std::span<const float> values, double origin, int most) {
  double farthest = 0;
  for (const float value : values) farthest = std::max(farthest, std::fabs(value - origin));
  const double tolerance = kFitTolerance * (farthest + std::fabs(origin));
  std::size_t obstacle = 0;  // what failed the last step is likely to fail the next
  for (int count = 1; count <= most; ++count) {
    const double step = farthest / count;
    const auto misses = [&](float value) {
      return std::fabs(value - origin - step * std::nearbyint((value - origin) / step)) > tolerance;
    };
    if (misses(values[obstacle])) continue;
    obstacle = std::find_if(values.begin(), values.end(), misses) - values.begin();
    if (obstacle == values.size()) return step;
  }
  return std::nullopt;
}

double worst_miss(const LevelScale& scale, std::span<const float> levels) {
  double worst = 0;
  for (const float level : levels) worst = std::max(worst, scale.miss(level, scale.integer(level)));
  return worst;
}

// The usual row: one magnitude, and perhaps zeros.
bool fit_signs(std::span<const float> row, float magnitude, std::span<std::int64_t> integers) {
  int others = 0;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const int sign = int{row[i] == magnitude} - int{row[i] == -magnitude};
    integers[i] = sign;
    others |= int{sign == 0} & int{row[i] != 0};
  }
  return others == 0;
}

double power_of_two_within(double value) {
  return value > 0 ? std::ldexp(1.0, std::ilogb(value)) : 0;
}

double lowest_bit(double value) {
  int exponent = 0;
  const auto digits =
      static_cast<std::uint64_t>(std::ldexp(std::frexp(std::fabs(value), &exponent), 53));
  return std::ldexp(1.0, exponent - 53 + std::countr_zero(digits));
}

// What float32 may lose in a sum of these products, at the least: see rounding.cpp.
double float_tolerance(std::span<const double> weights, std::span<const double> sizes) {
  double magnitude = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) magnitude += std::fabs(weights[i]) * sizes[i];
  return kRoundoff * (static_cast<double>(weights.size()) / 4 + 3) * magnitude;
}

}  // namespace

double LevelScale::miss(float level, std::int64_t integer) const {
  ExactSum difference{offset, 0};
  difference.add(-level);
  difference.add_product(quantum, integer);
  return std::fabs(difference.high + difference.low) * (1 + 0x1p-20);
}

LevelScale fit_levels(std::span<const float> levels) {
  constexpr int kMostEvenSteps = 4096;
  if (levels.empty()) return {};
  const double lowest = levels.front();
  if (levels.size() == 1) return {0, lowest == 0 ? 1 : std::fabs(lowest)};
  const std::optional<double> step = common_step(levels, lowest, kMostEvenSteps);
  if (!step)
    return {lowest, std::ldexp(2.0, std::ilogb(levels.back() - lowest)) / kLargestUnitValue};
  // Without an offset, -1 and 1 stay -1 and 1, and a padded cell is like any other 0.
  const LevelScale from_lowest{lowest, *step};
  const double miss = worst_miss(from_lowest, levels);
  for (const LevelScale plain : {LevelScale{0, *step}, LevelScale{0, *step / 2}}) {
    if (std::fabs(lowest) <= kMostEvenSteps * plain.quantum &&
        worst_miss(plain, levels) <= 2 * miss) {
      return plain;
    }
  }
  return from_lowest;
}

RowScale fit_row(std::span<const float> row, std::span<const double> sizes,
                 std::span<std::int64_t> integers) {
  constexpr int kMostQuantizedSteps = 255;
  const auto first = std::find_if(row.begin(), row.end(), [](float weight) { return weight != 0; });
  if (first == row.end()) {
    std::ranges::fill(integers, 0);
    return {};
  }
  if (fit_signs(row, std::fabs(*first), integers)) return {std::fabs(*first), 0, 1};
  const std::optional<double> step = common_step(row, 0, kMostQuantizedSteps);
  LevelScale scale{0, step.value_or(0)};
  if (!step) {
    const std::vector<double> weights(row.begin(), row.end());
    scale.quantum = fixed_point_scale({weights, sizes, float_tolerance(weights, sizes)});
  }
  RowScale fit{.scale = scale.quantum, .is_real = !step};
  for (std::size_t i = 0; i < row.size(); ++i) {
    integers[i] = scale.integer(row[i]);
    fit.miss = std::max(fit.miss, scale.miss(row[i], integers[i]));
    fit.largest = std::max(fit.largest, std::abs(integers[i]));
  }
  return fit;
}

std::optional<double> coarse_scale(const RealRow& row) {
  // A layer with its shortcut has few magnitudes, in long runs. The weightiest is met exactly.
  struct Run {
    double magnitude = 0, size = 0;
  };
  std::vector<Run> runs;
  double farthest = 0, sizes = 0;
  for (std::size_t i = 0; i < row.weights.size(); ++i) {
    const double magnitude = std::fabs(row.weights[i]);
    if (magnitude == 0) continue;
    if (runs.empty() || runs.back().magnitude != magnitude) runs.push_back({magnitude});
    runs.back().size += row.sizes[i];
    sizes += row.sizes[i];
    farthest = std::max(farthest, magnitude);
  }
  if (runs.empty()) return std::nullopt;
  const double pivot =
      std::ranges::max(runs, {}, [](const Run& run) { return run.magnitude * run.size; }).magnitude;
  const double most = runs.size() <= 4 ? 16 * kLargestWeight : kLargestWeight;
  for (int count = 1; farthest * count <= pivot * most; ++count) {
    const double scale = pivot / count;
    double miss = 0, seen = 0;
    const auto is_near = [&](const Run& run) {
      miss += std::fabs(std::fma(std::nearbyint(run.magnitude / scale), scale, -run.magnitude)) *
              run.size;
      seen += run.size;
      // The first few of many runs show a hopeless scale.
      return miss <=
             row.tolerance * (&run - runs.data() < 16 ? 1 : std::min(1.0, 2 * seen / sizes));
    };
    if (std::ranges::all_of(runs, is_near)) return scale;
  }
  return std::nullopt;
}

double fixed_point_scale(const RealRow& row) {
  double sizes = 0, largest = 0, grain = kInfinity;
  for (std::size_t i = 0; i < row.weights.size(); ++i) {
    if (row.weights[i] == 0) continue;
    sizes += row.sizes[i];
    largest = std::max(largest, std::fabs(row.weights[i]));
    grain = std::min(grain, lowest_bit(row.weights[i]));
  }
  if (largest == 0) return kInfinity;
  // Rounding misses by half the scale. A few more bits are worth it if they make it exact.
  const double near_enough = power_of_two_within(std::min(2 * row.tolerance / sizes, largest));
  const bool is_exact =
      grain >= near_enough || (16 * grain >= near_enough && largest < 0x1p20 * grain);
  return std::max(is_exact ? grain : near_enough, finest_scale(largest));
}

double finest_scale(double weight) {
  return 4 * power_of_two_within(weight) / static_cast<double>(place_value(3));
}

}  // namespace bnn
