#include "lib/synthetic/blueprint.hpp"

namespace bnn::synthetic {

Grid Layer::grid_on(Grid before) const {
  if (kernel == 0) return {std::ssize(neurons)};
  return {std::ssize(neurons), (before.height - kernel) / stride + 1,
          (before.width - kernel) / stride + 1};
}

Grid Blueprint::grid_before(std::size_t layer) const {
  Grid grid = input;
  for (std::size_t i = 0; i < layer; ++i) grid = layers[i].grid_on(grid);
  return grid;
}

Batch Batch::of(Grid grid, const Point& input) {
  Batch batch{grid};
  for (const InputValue bit : input) batch.values.push_back(bit == 0 ? -1 : 1);
  return batch;
}

std::vector<std::int32_t> sums_of(const Layer& layer, const Neuron& neuron, const Batch& before) {
  const Grid from = before.grid, to = layer.grid_on(from);
  const std::int64_t samples = before.samples, kernel = layer.kernel;
  std::vector<std::int32_t> sums(to.positions() * samples);
  for (const auto [column, value] : neuron.weights) {
    std::int64_t corner = column;
    if (kernel > 0) {
      corner = (column / (kernel * kernel) * from.height + column / kernel % kernel) * from.width +
               column % kernel;
    }
    for (std::int64_t position = 0; position < to.positions(); ++position) {
      const std::int64_t unit =
          corner + (position / to.width * from.width + position % to.width) * layer.stride;
      const std::int8_t* __restrict const units = &before.values[unit * samples];
      std::int32_t* const own = &sums[position * samples];
      for (std::int64_t sample = 0; sample < samples; ++sample)
        own[sample] += value * units[sample];
    }
  }
  return sums;
}

void append_signs(std::span<const std::int32_t> sums, float bias, Batch& batch) {
  for (const std::int32_t sum : sums)
    batch.values.push_back(static_cast<float>(sum) + bias > 0 ? 1 : -1);
}

std::vector<Batch> units_at(const Blueprint& network, const Point& input) {
  std::vector<Batch> units = {Batch::of(network.input, input)};
  for (const Layer& layer : std::span(network.layers).first(network.layers.size() - 1)) {
    Batch next{layer.grid_on(units.back().grid)};
    for (const Neuron& neuron : layer.neurons)
      append_signs(sums_of(layer, neuron, units.back()), neuron.bias, next);
    units.push_back(std::move(next));
  }
  return units;
}

}  // namespace bnn::synthetic
