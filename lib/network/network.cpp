#include "lib/network/network.hpp"

#include <limits>

#include "lib/base/error.hpp"

namespace bnn {
namespace {

using UnitValues = std::vector<std::int64_t>;

template <typename Sum, typename Number>
Sum weighted_sum(std::span<const std::int16_t> weights, const std::vector<Number>& values) {
  Sum sum = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) sum += Sum{weights[i]} * values[i];
  return sum;
}

// The sums of a layer's neurons. Small values take 16-bit products, which vectorize well.
class PatchSums {
 public:
  PatchSums(const Layer& layer, const UnitValues& units)
      : layer_(layer), units_(units), wide_(layer.fan_in), narrow_(layer.fan_in) {}

  std::int64_t of(const Neuron& neuron) {
    if (neuron.patch != patch_) load(neuron.patch);
    const auto weights = layer_.weights->row(neuron.row);
    return is_narrow_ ? weighted_sum<std::int32_t>(weights, narrow_)
                      : weighted_sum<std::int64_t>(weights, wide_);
  }

 private:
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
  const UnitValues& units_;
  int patch_ = -1;
  UnitValues wide_;
  std::vector<std::int16_t> narrow_;
  bool is_narrow_ = false;
};

std::int64_t activate(const Activation& activation, std::int64_t sum) {
  std::int64_t value = activation.base;
  for (const Step& step : activation.steps) value += step.rise & -std::int32_t{sum >= step.from};
  return value;
}

std::int64_t pool(const Layer& layer, const Neuron& neuron, const UnitValues& units) {
  const int sign = layer.kind == Layer::Kind::Maximum ? 1 : -1;
  std::int64_t best = std::numeric_limits<std::int64_t>::min();
  for (const Unit unit : layer.patch(neuron.patch)) {
    if (unit != kPadding) best = std::max(best, sign * units[unit]);
  }
  return sign * best;
}

void evaluate_layer(const Layer& layer, UnitValues& units) {
  auto result = units.begin() + layer.first_unit;
  if (layer.kind == Layer::Kind::Sum) {
    PatchSums sums(layer, units);
    for (const Neuron& neuron : layer.neurons) {
      *result++ = activate(layer.activations[neuron.activation], sums.of(neuron));
    }
  } else if (layer.kind == Layer::Kind::Threshold) {
    for (const Neuron& neuron : layer.neurons) {
      *result++ =
          activate(layer.activations[neuron.activation], units[layer.patches[neuron.patch]]);
    }
  } else {
    for (const Neuron& neuron : layer.neurons) *result++ = pool(layer, neuron, units);
  }
}

}  // namespace

UnitValues evaluate_units(const Network& network, const Point& input) {
  invariant(input.size() == network.input_count);
  UnitValues units(network.unit_count);
  std::copy(input.begin(), input.end(), units.begin());
  for (const Layer& layer : network.layers) evaluate_layer(layer, units);
  return units;
}

std::vector<float> evaluate_logits(const Network& network, const Point& input) {
  const UnitValues units = evaluate_units(network, input);
  PatchSums sums(network.head, units);
  std::vector<float> logits;
  logits.reserve(network.head.neurons.size());
  for (const Neuron& neuron : network.head.neurons) {
    const Score& score = network.scores[neuron.activation];
    const std::int64_t distance = sums.of(neuron) - score.lowest_sum;
    invariant(distance >= 0 && distance % score.stride == 0 &&
              distance / score.stride < score.exact.size());
    logits.push_back(score.exact[distance / score.stride]);
  }
  return logits;
}

}  // namespace bnn
