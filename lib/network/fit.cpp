#include "lib/network/fit.hpp"

#include <bitset>
#include <optional>

#include "lib/base/error.hpp"
#include "lib/graph/exact_sum.hpp"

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
bool fit_signs(std::span<const float> row, float magnitude, std::int16_t* integers) {
  int others = 0;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const int sign = int{row[i] == magnitude} - int{row[i] == -magnitude};
    integers[i] = sign;
    others |= int{sign == 0} & int{row[i] != 0};
  }
  return others == 0;
}

[[noreturn]] void refuse_weights(std::span<const float> row) {
  const auto first = std::find_if(row.begin(), row.end(), [](float weight) { return weight != 0; });
  const auto second = std::find_if(first, row.end(), [&](float weight) {
    return weight != 0 && std::fabs(weight) != std::fabs(*first);
  });
  fail(
      "its weights ({:.4g}, {:.4g}, ...) are not one scale per neuron times small integers; the "
      "layer is not binarized, or the export lost the Sign on its weights",
      *first, *second);
}

RowScale fit_row(std::span<const float> row, std::int16_t* integers) {
  const auto first = std::find_if(row.begin(), row.end(), [](float weight) { return weight != 0; });
  if (first == row.end()) return {};
  if (fit_signs(row, std::fabs(*first), integers)) return {std::fabs(*first), 0, 1};
  const std::optional<double> step = common_step(row, 0, kLargestWeightMultiple);
  if (!step) refuse_weights(row);
  const LevelScale scale{0, *step};
  RowScale fit{*step, worst_miss(scale, row)};
  for (std::size_t i = 0; i < row.size(); ++i) {
    integers[i] = scale.integer(row[i]);
    fit.largest = std::max(fit.largest, std::abs(integers[i]));
  }
  return fit;
}

// Any short decimals, such as 0.3 and -0.7, are near multiples of something. Quantized weights
// are many, and they fill their range.
bool looks_quantized(const Weights& weights, int largest) {
  std::bitset<kLargestWeightMultiple + 1> used;
  std::int64_t nonzero = 0;
  for (const int weight : weights.values) {
    if (weight == 0) continue;
    used.set(std::abs(weight));
    ++nonzero;
  }
  return largest <= 3 || (nonzero >= 4 * largest && 2 * used.count() >= largest);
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

FittedWeights fit_weights(std::span<const float> weights, int rows, bool is_quantized) {
  const std::size_t columns = weights.size() / rows;
  Weights integers{rows, static_cast<int>(columns), std::vector<std::int16_t>(weights.size())};
  FittedWeights fitted;
  int widest_inexact = -1;
  for (int row = 0; row < rows; ++row) {
    const RowScale fit =
        fit_row(weights.subspan(row * columns, columns), &integers.values[row * columns]);
    if (fit.miss > 0 && (widest_inexact < 0 || fit.largest > fitted.rows[widest_inexact].largest)) {
      widest_inexact = row;
    }
    fitted.rows.push_back(fit);
  }
  if (widest_inexact >= 0 && !is_quantized &&
      !looks_quantized(integers, fitted.rows[widest_inexact].largest)) {
    refuse_weights(weights.subspan(widest_inexact * columns, columns));
  }
  fitted.integers = std::make_shared<const Weights>(std::move(integers));
  return fitted;
}

}  // namespace bnn
