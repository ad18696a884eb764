// From floats to a scale and integers. Whatever a fit misses is measured and goes into the error
// bound of a sum.
#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "lib/network/network.hpp"

namespace bnn {

// level = offset + quantum * integer
struct LevelScale {
  double offset = 0;
  double quantum = 1;

  std::int64_t integer(float level) const { return std::llround((level - offset) / quantum); }
  // Never too small, though it is computed in double.
  double miss(float level, std::int64_t integer) const;
};

// `levels` is ascending. Evenly spaced ones get small integers, and any others fine ones.
LevelScale fit_levels(std::span<const float> levels);

struct RowScale {
  double scale = 1;
  double miss = 0;           // of any one weight
  std::int64_t largest = 0;  // integer, in magnitude
  bool is_real = false;      // the integers are a fixed-point form
};

// Small integers where the weights are multiples of one scale, and otherwise a fixed-point form
// that misses no more than float32 can in their sum. `sizes` bounds what each weight multiplies.
RowScale fit_row(std::span<const float> row, std::span<const double> sizes,
                 std::span<std::int64_t> integers);

// Real weights, the sizes of what they multiply, and how far a fit may move their sum.
struct RealRow {
  std::span<const double> weights, sizes;
  double tolerance = 0;
};

// The largest scale that is near enough, if one gives fairly small weights.
std::optional<double> coarse_scale(const RealRow& row);
// A power of two that is near enough; infinite if all weights are 0.
double fixed_point_scale(const RealRow& row);
// Under any finer scale, this weight would take more than three digits.
double finest_scale(double weight);

}  // namespace bnn
