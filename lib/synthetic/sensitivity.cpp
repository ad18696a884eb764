// A neuron that needs n of its inputs to flip before it does passes on 1/n of its worth to each
// input that can help. So the gain is at most the worth of the inputs that flip.
#include "lib/synthetic/sensitivity.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace bnn::synthetic {

std::int64_t most_gain(const Blueprint& network, const std::optional<Point>& image,
                       std::int64_t flips) {
  const std::vector<Batch> units = image ? units_at(network, *image) : std::vector<Batch>();
  std::size_t layer = network.layers.size() - 1;
  // Whether flipping the weight's unit moves the sum in this direction.
  const auto helps = [&](Weight weight, double direction) {
    return !image || weight.value * units[layer].values[weight.column] * direction < 0;
  };
  std::vector<double> worth(network.grid_before(layer).size());
  for (const Weight weight : network.layers[layer].neurons.back().weights) {
    if (helps(weight, 1)) worth[weight.column] = 2 * std::abs(weight.value);
  }
  while (layer-- > 0) {
    const Layer& hidden = network.layers[layer];
    std::vector<double> before(network.grid_before(layer).size());
    for (std::size_t i = 0; i < hidden.neurons.size(); ++i) {
      const Neuron& neuron = hidden.neurons[i];
      const double value = image ? sums_of(hidden, neuron, units[layer]).front() + neuron.bias : 1;
      const double needed = std::ceil(std::abs(value) / 2);
      for (const Weight weight : neuron.weights) {
        if (helps(weight, -value)) before[weight.column] += worth[i] / needed;
      }
    }
    worth = std::move(before);
  }
  std::ranges::sort(worth, std::greater());
  worth.resize(std::min(std::ssize(worth), flips));
  // The gain is a whole number, and this covers the rounding of the quotients.
  constexpr double kAllowance = 1 + 1e-9, kPastAnyOutput = 1e15;
  return static_cast<std::int64_t>(
      std::min(std::accumulate(worth.begin(), worth.end(), 0.0) * kAllowance, kPastAnyOutput));
}

}  // namespace bnn::synthetic
