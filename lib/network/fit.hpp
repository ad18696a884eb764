// From floats to a scale and integers. Whatever a fit misses is measured and goes into the error
// bound of a sum.
#pragma once

#include <cmath>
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

inline constexpr int kLargestWeightMultiple = 255;

struct RowScale {
  double scale = 1;
  double miss = 0;  // of any one weight
  int largest = 0;  // integer, in magnitude
};

struct FittedWeights {
  std::shared_ptr<const Weights> integers;
  std::vector<RowScale> rows;
};

// Refuses weights that are not a scale for each row times small integers. `is_quantized` says that
// the graph itself computed them from integers.
FittedWeights fit_weights(std::span<const float> weights, int rows, bool is_quantized);

}  // namespace bnn
