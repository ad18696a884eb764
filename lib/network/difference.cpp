#include "lib/network/difference.hpp"

#include <algorithm>
#include <set>
#include <vector>

namespace bnn {
namespace {

// A pool differs only where what it pools does.
std::vector<const Layer*> stepped_layers(const Network& network, bool with_thresholds) {
  std::vector<const Layer*> layers;
  for (const Layer& layer : network.layers) {
    if (layer.kind == Layer::Kind::Sum ||
        (with_thresholds && layer.kind == Layer::Kind::Threshold)) {
      layers.push_back(&layer);
    }
  }
  return layers;
}

// One stage may have -1 and 1 where another has 0 and 1, so levels are compared by their ranks.
std::vector<std::int64_t> levels_of(const Layer& layer) {
  std::set<std::int64_t> levels;
  for (const Activation& activation : layer.activations) {
    std::int64_t level = activation.base;
    levels.insert(level);
    for (const Step& step : activation.steps) levels.insert(level += step.rise);
  }
  return {levels.begin(), levels.end()};
}

bool steps_inputs(const Network& network) {
  return !network.layers.empty() && network.layers.front().kind == Layer::Kind::Threshold;
}

}  // namespace

std::optional<NeuronDifference> first_difference(const Network& first, const Network& second,
                                                 const Point& input) {
  const bool with_thresholds = steps_inputs(first) && steps_inputs(second);
  const std::array layers{stepped_layers(first, with_thresholds),
                          stepped_layers(second, with_thresholds)};
  const std::array units{evaluate_units(first, input), evaluate_units(second, input)};
  for (std::size_t depth = 0; depth < std::min(layers[0].size(), layers[1].size()); ++depth) {
    const Layer &one = *layers[0][depth], &two = *layers[1][depth];
    const std::array levels{levels_of(one), levels_of(two)};
    if (one.neurons.size() != two.neurons.size() || levels[0].size() != levels[1].size()) break;
    for (int neuron = 0; neuron < one.neurons.size(); ++neuron) {
      const auto rank = [&](int side) {
        const std::int64_t value = units[side][layers[side][depth]->first_unit + neuron];
        return static_cast<int>(std::ranges::lower_bound(levels[side], value) -
                                levels[side].begin());
      };
      if (rank(0) != rank(1))
        return NeuronDifference{neuron, {one.name, two.name}, {rank(0), rank(1)}};
    }
  }
  return std::nullopt;
}

}  // namespace bnn
