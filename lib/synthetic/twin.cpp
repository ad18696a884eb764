#include "lib/synthetic/twin.hpp"

#include <algorithm>

#include "lib/synthetic/random_network.hpp"

namespace bnn::synthetic {

namespace {

constexpr std::int64_t kMostSetAside = 2;

// Sets b of a neuron's inputs aside, and asks of the rest whether the neuron would fire if j of
// those b agreed with their weights, for j = 0 to b. The answers rise with j, so the neuron fires
// exactly when most of the b + 1 answers and the b agreements hold.
std::pair<Layer, Layer> split_thresholds(const Layer& layer, Random& random) {
  Layer parts{{}, layer.kernel, layer.stride}, votes{{}, std::min(layer.kernel, 1)};
  for (Neuron rest : layer.neurons) {
    Neuron& vote = votes.neurons.emplace_back();
    const auto add = [&](Neuron part) {
      vote.weights.push_back({static_cast<std::int32_t>(parts.neurons.size()), 1});
      parts.neurons.push_back(std::move(part));
    };
    random.shuffle(rest.weights);
    const std::int64_t aside = std::min((std::ssize(rest.weights) - 1) / 2, kMostSetAside);
    for (std::int64_t i = 0; i < aside; ++i, rest.weights.pop_back()) add({{rest.weights.back()}});
    for (std::int64_t agreeing = 0; agreeing <= aside; ++agreeing)
      add({rest.weights, rest.bias + static_cast<float>(2 * agreeing - aside)});
  }
  return {std::move(parts), std::move(votes)};
}

void permute_and_flip(Layer& layer, Grid grid, Layer& reader, Random& random) {
  const std::vector<std::int32_t> places = random_order(grid.channels, random);
  const Point flips = random_bits(grid.channels, random);
  std::vector<Neuron> moved(grid.channels);
  for (std::int64_t channel = 0; channel < grid.channels; ++channel) {
    Neuron& neuron = moved[places[channel]] = std::move(layer.neurons[channel]);
    if (flips[channel] == 0) continue;
    neuron.bias = -neuron.bias;
    for (Weight& weight : neuron.weights) weight.value = -weight.value;
  }
  layer.neurons = std::move(moved);
  const auto pitch = static_cast<std::int32_t>(reader.columns_on(grid) / grid.channels);
  for (Neuron& neuron : reader.neurons) {
    for (Weight& weight : neuron.weights) {
      const std::int32_t channel = weight.column / pitch;
      weight = {places[channel] * pitch + weight.column % pitch,
                flips[channel] == 0 ? weight.value : -weight.value};
    }
  }
}

}  // namespace

Blueprint disguised_twin(const Blueprint& network, Random& random) {
  Blueprint twin{network.input};
  for (const Layer& layer : std::span(network.layers).first(network.layers.size() - 1)) {
    auto [parts, votes] = split_thresholds(layer, random);
    twin.layers.push_back(std::move(parts));
    twin.layers.push_back(std::move(votes));
  }
  twin.layers.push_back(network.layers.back());
  Grid grid = twin.input;
  for (std::size_t i = 0; i + 1 < twin.layers.size(); ++i) {
    grid = twin.layers[i].grid_on(grid);
    permute_and_flip(twin.layers[i], grid, twin.layers[i + 1], random);
  }
  return twin;
}

}  // namespace bnn::synthetic
