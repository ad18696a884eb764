#include <algorithm>

#include "lib/search/cut/relaxation.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lib/search/cut/relaxation_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "lib/search/cut/floats-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bnn::search::HWY_NAMESPACE {

HWY_INLINE auto clipped(const Relaxation& relaxation, int at) {
  return hn::Min(hn::Max(load_floats(&relaxation.point[at]), load_floats(&relaxation.lows[at])),
                 load_floats(&relaxation.highs[at]));
}

HWY_INLINE void move_point(const float* direction, float length, Relaxation& relaxation) {
  const FloatTag tag;
  float* const point = relaxation.point.data();
  const int width = static_cast<int>(relaxation.point.size());
  for (int at = 0; at < width; at += kFloatStep) {
    hn::Store(hn::Add(load_floats(point + at),
                      hn::Mul(load_floats(direction + at), hn::Set(tag, length))),
              tag, point + at);
  }
}

// A row's value at the point, and how fast that follows the row's multiplier.
HWY_INLINE std::pair<float, float> value_and_slope(const float* direction,
                                                   const Relaxation& relaxation) {
  const FloatTag tag;
  const int width = static_cast<int>(relaxation.point.size());
  Partials values, slopes;
  for (int first = 0; first < kFloats; first += kFloatStep) {
    auto value = hn::Zero(tag), slope = value;
    for (int at = first; at < width; at += kFloats) {
      const auto weight = load_floats(direction + at), inside = clipped(relaxation, at);
      value = hn::Add(value, hn::Mul(weight, inside));
      slope = hn::Add(slope, hn::IfThenElseZero(hn::Eq(inside, load_floats(&relaxation.point[at])),
                                                hn::Mul(weight, weight)));
    }
    hn::Store(value, tag, values.of + first);
    hn::Store(slope, tag, slopes.of + first);
  }
  return {values.total(), slopes.total()};
}

// The greatest product of the unclipped point with any point of the box.
HWY_INLINE float support(const Relaxation& relaxation) {
  const FloatTag tag;
  const int width = static_cast<int>(relaxation.point.size());
  Partials sums;
  for (int first = 0; first < kFloats; first += kFloatStep) {
    auto sum = hn::Zero(tag);
    for (int at = first; at < width; at += kFloats) {
      const auto pull = load_floats(&relaxation.point[at]);
      sum = hn::Add(sum, hn::Max(hn::Mul(pull, load_floats(&relaxation.lows[at])),
                                 hn::Mul(pull, load_floats(&relaxation.highs[at]))));
    }
    hn::Store(sum, tag, sums.of + first);
  }
  return sums.total();
}

Feasible ascend_here(const FirstLayer& layer, Relaxation& relaxation, std::span<float> multipliers,
                     int sweeps, float margin, Effort& effort) {
  constexpr float kLeastSlope = 0.15F;  // bounds the step once most of the point is clipped
  constexpr float kTolerance = 0.02F;
  constexpr float kNoise = 1e-4F;
  relaxation.point.assign(layer.width, 0);
  for (const Relaxation::Band& band : relaxation.bands) {
    if (multipliers[band.row] != 0)
      move_point(layer.direction(band.row), multipliers[band.row], relaxation);
  }
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    effort += (std::ssize(relaxation.bands) + 1) * (25 + layer.width / 10);
    float worst = 0, needed = 0;
    for (const auto [row, low, high] : relaxation.bands) {
      const auto [value, slope] = value_and_slope(layer.direction(row), relaxation);
      const float below = low + margin - value, above = value - high + margin;
      const float before = multipliers[row], pace = 1 / (slope + kLeastSlope);
      const bool lifts = before > 0 || (before == 0 && below > 0);
      const float after =
          lifts ? std::max(before + below * pace, 0.0F) : std::min(before - above * pace, 0.0F);
      worst = std::max({worst, below, above});
      if (after != before) move_point(layer.direction(row), after - before, relaxation);
      if (after != 0) needed += after * (lifts ? low : high);
      multipliers[row] = after;
    }
    if (worst < kTolerance) return Feasible::Yes;
    if (support(relaxation) < needed - kNoise) return Feasible::No;
  }
  return Feasible::Unclear;
}

RowReach reach_here(const FirstLayer& layer, const Relaxation& relaxation, int row) {
  const FloatTag tag;
  const float* const direction = layer.direction(row);
  Partials nows, leasts, mosts;
  for (int first = 0; first < kFloats; first += kFloatStep) {
    auto now = hn::Zero(tag), least = now, most = now;
    for (int at = first; at < layer.width; at += kFloats) {
      const auto weight = load_floats(direction + at);
      const auto low = hn::Mul(weight, load_floats(&relaxation.lows[at]));
      const auto high = hn::Mul(weight, load_floats(&relaxation.highs[at]));
      now = hn::Add(now, hn::Mul(weight, clipped(relaxation, at)));
      least = hn::Add(least, hn::Min(low, high));
      most = hn::Add(most, hn::Max(low, high));
    }
    hn::Store(now, tag, nows.of + first);
    hn::Store(least, tag, leasts.of + first);
    hn::Store(most, tag, mosts.of + first);
  }
  return {nows.total(), leasts.total(), mosts.total()};
}

}  // namespace bnn::search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bnn::search {

HWY_EXPORT(ascend_here);
HWY_EXPORT(reach_here);

Feasible ascend(const FirstLayer& layer, Relaxation& relaxation, std::span<float> multipliers,
                int sweeps, float margin, Effort& effort) {
  return HWY_DYNAMIC_DISPATCH(ascend_here)(layer, relaxation, multipliers, sweeps, margin, effort);
}

RowReach reach_of_row(const FirstLayer& layer, const Relaxation& relaxation, int row) {
  return HWY_DYNAMIC_DISPATCH(reach_here)(layer, relaxation, row);
}

}  // namespace bnn::search
#endif
