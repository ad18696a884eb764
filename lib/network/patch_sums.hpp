#pragma once

#include <cstdint>
#include <cstdlib>
#include <limits>
#include <vector>

#include "lib/network/network.hpp"

namespace bnn {

// The sums of a layer's neurons. Small values take 16-bit products, which vectorize well.
class PatchSums {
 public:
  PatchSums(const Layer& layer, const std::vector<std::int64_t>& units)
      : layer_(layer), units_(units), wide_(layer.fan_in), narrow_(layer.fan_in) {}

  std::int64_t of(const Neuron& neuron) {
    if (neuron.patch != patch_) load(neuron.patch);
    const WideRow row = layer_.weights->row(neuron.row);
    std::int64_t sum = 0;
    for (int place = 0; place < places_; ++place) {
      sum += place_value(place) * (is_narrow_ ? dot<std::int32_t>(row.place(place), narrow_)
                                              : dot<std::int64_t>(row.place(place), wide_));
    }
    return sum;
  }

 private:
  template <typename Sum, typename Number>
  static Sum dot(std::span<const std::int16_t> weights, const std::vector<Number>& values) {
    Sum sum = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) sum += Sum{weights[i]} * values[i];
    return sum;
  }

  void load(int patch) {
    patch_ = patch;
    std::int64_t total = 0;
    std::int64_t bits = 0;
    const auto cells = layer_.patch(patch);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::int64_t value = cells[i] == kPadding ? 0 : units_[cells[i]];
      wide_[i] = value;
      narrow_[i] = static_cast<std::int16_t>(value);
      total += std::abs(value);
      bits |= std::abs(value);
    }
    is_narrow_ = bits <= std::numeric_limits<std::int16_t>::max() &&
                 total <= std::numeric_limits<std::int32_t>::max() / kLargestWeight;
  }

  const Layer& layer_;
  const std::vector<std::int64_t>& units_;
  int places_ = layer_.weights->places();
  int patch_ = -1;
  std::vector<std::int64_t> wide_;
  std::vector<std::int16_t> narrow_;
  bool is_narrow_ = false;
};

// The value of a neuron of a Maximum or Minimum layer.
std::int64_t pooled_value(const Layer& layer, const Neuron& neuron,
                          const std::vector<std::int64_t>& units);

}  // namespace bnn
