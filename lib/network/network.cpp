#include "lib/network/network.hpp"

#include <limits>

#include "lib/base/error.hpp"
#include "lib/network/patch_sums.hpp"

namespace bnn {
namespace {

using UnitValues = std::vector<std::int64_t>;

std::int64_t activate(const Activation& activation, std::int64_t sum) {
  std::int64_t value = activation.base;
  for (const Step& step : activation.steps) value += step.rise & -std::int32_t{sum >= step.from};
  return value;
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
    for (const Neuron& neuron : layer.neurons) *result++ = pooled_value(layer, neuron, units);
  }
}

}  // namespace

std::int64_t pooled_value(const Layer& layer, const Neuron& neuron, const UnitValues& units) {
  const int sign = layer.kind == Layer::Kind::Maximum ? 1 : -1;
  std::int64_t best = std::numeric_limits<std::int64_t>::min();
  for (const Unit unit : layer.patch(neuron.patch)) {
    if (unit != kPadding) best = std::max(best, sign * units[unit]);
  }
  return sign * best;
}

std::string neuron_name(const Layer& layer, int neuron) {
  return fmt::format("neuron {} of '{}'", neuron, layer.name);
}

std::string outputs_name(const Layer& head, int first, std::optional<int> second) {
  if (!second) return fmt::format("output {} of '{}'", first, head.name);
  return fmt::format("outputs {} and {} of '{}'", std::min(first, *second),
                     std::max(first, *second), head.name);
}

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
              distance / score.stride < score.size());
    logits.push_back(score.value(distance / score.stride));
  }
  return logits;
}

}  // namespace bnn
