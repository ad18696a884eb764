#include "formats/onnx/blueprint_onnx.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "formats/onnx/onnx_builder.hpp"

namespace bnn {

namespace {

// A larger layer is written without its zeros, unless few of its weights are.
constexpr std::int64_t kLargestPlainLayer = 1 << 22;

std::string binarize(OnnxBuilder& onnx, const std::string& value, float threshold) {
  const std::string fires = onnx.node("GreaterOrEqual", {value, onnx.scalar(threshold)});
  return onnx.node("Where", {fires, onnx.scalar(1), onnx.scalar(-1)});
}

std::string plain_sums(OnnxBuilder& onnx, const std::string& units, const synthetic::Layer& layer,
                       synthetic::Grid before) {
  const std::int64_t count = std::ssize(layer.neurons), columns = layer.columns_on(before);
  std::vector<float> weights(count * columns), biases;
  for (const synthetic::Neuron& neuron : layer.neurons) {
    for (const auto [column, value] : neuron.weights)
      weights[biases.size() * columns + column] = static_cast<float>(value);
    biases.push_back(neuron.bias);
  }
  const bool is_dense = layer.kernel == 0;
  const Shape shape =
      is_dense ? Shape{count, columns} : Shape{count, before.channels, layer.kernel, layer.kernel};
  const std::vector<std::string> inputs = {units, onnx.constant(shape, std::move(weights)),
                                           onnx.constant({count}, std::move(biases))};
  if (is_dense) return onnx.node("Gemm", inputs, {{"transB", std::int64_t{1}}});
  return onnx.node("Conv", inputs, {{"strides", Shape{layer.stride, layer.stride}}});
}

// Neurons of like fan-in gather their own inputs, and each is one group of a convolution.
std::string gathered_sums(OnnxBuilder& onnx, const std::string& units,
                          const synthetic::Layer& layer) {
  struct Block {
    std::vector<float> columns, weights, biases;
    std::vector<std::size_t> neurons;
  };
  std::map<std::int64_t, Block> blocks;
  for (std::size_t i = 0; i < layer.neurons.size(); ++i) {
    const synthetic::Neuron& neuron = layer.neurons[i];
    const std::size_t width = std::bit_ceil(neuron.weights.size());
    Block& block = blocks[static_cast<std::int64_t>(width)];
    for (const auto [column, value] : neuron.weights) {
      block.columns.push_back(static_cast<float>(column));
      block.weights.push_back(static_cast<float>(value));
    }
    block.biases.push_back(neuron.bias);
    block.neurons.push_back(i);
    block.columns.resize(block.biases.size() * width);
    block.weights.resize(block.biases.size() * width);
  }
  const OnnxAttributes along_units = {{"axis", std::int64_t{1}}};
  std::vector<std::string> parts;
  std::vector<float> places(layer.neurons.size());
  float place = 0;
  for (const auto& [width, block] : blocks) {
    const std::int64_t count = std::ssize(block.biases);
    const std::string gathered =
        onnx.node("Gather", {units, onnx.constant({count, width}, block.columns, OnnxType::Int32)},
                  along_units);
    const std::string sums = onnx.node("Conv",
                                       {gathered, onnx.constant({count, 1, width}, block.weights),
                                        onnx.constant({count}, block.biases)},
                                       {{"group", count}});
    parts.push_back(onnx.node("Flatten", {sums}));
    for (const std::size_t neuron : block.neurons) places[neuron] = place++;
  }
  std::string joined = onnx.node("Concat", parts, along_units);
  if (std::ranges::is_sorted(places)) return joined;
  return onnx.node("Gather", {joined, onnx.constant({std::ssize(places)}, places, OnnxType::Int32)},
                   along_units);
}

bool is_large_and_sparse(const synthetic::Layer& layer, synthetic::Grid before) {
  std::int64_t weights = 0;
  for (const synthetic::Neuron& neuron : layer.neurons) weights += std::ssize(neuron.weights);
  return layer.kernel == 0 &&
         std::ssize(layer.neurons) * before.size() > std::max(kLargestPlainLayer, 4 * weights);
}

}  // namespace

std::string blueprint_onnx(const synthetic::Blueprint& network) {
  synthetic::Grid grid = network.input;
  bool is_flat = grid.positions() == 1 && network.layers.front().kernel == 0;
  OnnxBuilder onnx(is_flat ? Shape{kSymbolicSize, grid.channels}
                           : Shape{kSymbolicSize, grid.channels, grid.height, grid.width});
  std::string sums = OnnxBuilder::kInput;
  for (const synthetic::Layer& layer : network.layers) {
    std::string units = binarize(onnx, sums, &layer == &network.layers.front() ? 0.5F : 0);
    if (layer.kernel == 0 && !std::exchange(is_flat, true)) units = onnx.node("Flatten", {units});
    sums = is_large_and_sparse(layer, grid) ? gathered_sums(onnx, units, layer)
                                            : plain_sums(onnx, units, layer, grid);
    grid = layer.grid_on(grid);
  }
  return onnx.finish({sums, Shape{kSymbolicSize, grid.channels}});
}

}  // namespace bnn
