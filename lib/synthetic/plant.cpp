#include "lib/synthetic/plant.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "lib/base/error.hpp"
#include "lib/synthetic/random_network.hpp"

namespace bnn::synthetic {

namespace {

// Only a tiny network gives the class to a constant input, and there no draw may avoid it.
constexpr int kMostDraws = 16;

// Its sum plus its bias is at least `scale` on the pattern and near it, and else at most -scale.
Neuron pattern_detector(const Batch& pattern, std::int64_t slack, std::int32_t scale) {
  Neuron neuron{.bias = static_cast<float>((2 * slack + 1 - pattern.grid.size()) * scale)};
  for (std::int32_t unit = 0; unit < pattern.grid.size(); ++unit)
    neuron.weights.push_back({unit, pattern.values[unit] * scale});
  return neuron;
}

}  // namespace

Point plant_witness(Blueprint& network, std::int64_t slack, Random& random) {
  std::vector<Neuron>& outputs = network.layers.back().neurons;
  const std::int64_t width = network.grid_before(network.layers.size() - 1).size();
  if (slack >= width)
    fail("the margin must be under {}, the width of the last hidden layer", width);
  // A power of two past every other output, so that the sum is exact and rounding decides nothing.
  std::uint32_t scale = 1;
  for (const Neuron& other : std::span(outputs).first(outputs.size() - 1)) {
    const auto reach = other.weights.size() + std::lround(std::abs(other.bias)) + 1;
    scale = std::max(scale, std::bit_ceil(static_cast<std::uint32_t>(reach)));
  }
  const std::int64_t inputs = network.input.size();
  for (int draw = 1;; ++draw) {
    Point witness = random_bits(inputs, random);
    outputs.back() = pattern_detector(units_at(network, witness).back(), slack,
                                      static_cast<std::int32_t>(scale));
    const bool is_given_away = has_planted_class(network, Point(inputs, 0)) ||
                               has_planted_class(network, Point(inputs, 1));
    if (!is_given_away || draw == kMostDraws) return witness;
  }
}

bool has_planted_class(const Blueprint& network, const Point& input) {
  const Batch units = units_at(network, input).back();
  const Neuron& detector = network.layers.back().neurons.back();
  double sum = detector.bias;
  for (const auto [column, value] : detector.weights) sum += value * units.values[column];
  return sum > 0;
}

Point flipped_at_random(Point input, std::int64_t count, Random& random) {
  const std::vector<std::int32_t> order = random_order(std::ssize(input), random);
  for (const std::int32_t place : std::span(order).first(count)) input[place] ^= 1;
  return input;
}

PlantedOptimum plant_optimum(std::int64_t width, std::int64_t fan_in, Random& random) {
  invariant(fan_in % 2 == 0 && width % fan_in == 0);
  PlantedOptimum planted{.network = {{width}}, .image = random_bits(width, random)};
  planted.nearest = flipped_at_random(planted.image, width / 2, random);
  std::vector<std::int32_t> flipped, kept;
  for (std::int32_t input = 0; input < width; ++input)
    (planted.nearest[input] == planted.image[input] ? kept : flipped).push_back(input);
  std::array dealers = {Dealer(flipped), Dealer(kept)};

  Layer hidden{std::vector<Neuron>(width)};
  for (Neuron& neuron : hidden.neurons) {
    // Its sum is -sign * fan_in at the image, and 0 once half of its inputs have flipped.
    const std::int32_t sign = random.chance(0.5) ? 1 : -1;
    neuron.bias = static_cast<float>(sign);
    for (Dealer& dealer : dealers) {
      for (const std::int32_t input : dealer.deal(fan_in / 2, random))
        neuron.weights.push_back({input, planted.image[input] == 0 ? sign : -sign});
    }
  }
  random.shuffle(hidden.neurons);
  planted.network.layers = {std::move(hidden), {}};
  const Batch pattern = units_at(planted.network, planted.nearest).back();
  planted.network.layers.back().neurons = {pattern_detector(pattern, 0, 1)};
  return planted;
}

}  // namespace bnn::synthetic
