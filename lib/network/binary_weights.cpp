#include "lib/network/binary_weights.hpp"

#include <algorithm>
#include <limits>

#include "lib/base/error.hpp"

namespace bnn {
namespace {

std::int64_t weights_in(const Instruction& instruction) {
  const auto* sum = std::get_if<SumInstruction>(&instruction.action);
  return sum == nullptr ? 0 : std::int64_t{sum->rows} * sum->patches.fan_in;
}

// The instruction's place in the program, and the weight's in that.
std::pair<std::size_t, int> find_weight(const Program& program, std::int64_t weight) {
  std::size_t index = 0;
  while (weight >= weights_in(program.instructions.at(index)))
    weight -= weights_in(program.instructions[index++]);
  return {index, static_cast<int>(weight)};
}

void add_binary_weights(const Layer& layer, std::vector<std::int32_t>& numbers) {
  for (int row = 0; row < layer.flip_rows.size(); ++row) {
    const std::int32_t first = layer.flip_rows[row].first;
    for (int column = 0; first >= 0 && column < layer.fan_in; ++column) {
      if (layer.weights->row(row)[column] != 0) numbers.push_back(first + column);
    }
  }
}

}  // namespace

std::int32_t first_weight_of(const Program& program, const Instruction& sum) {
  std::int64_t first = 0;
  for (const Instruction* earlier = program.instructions.data(); earlier != &sum; ++earlier)
    first += weights_in(*earlier);
  if (first + weights_in(sum) > std::numeric_limits<std::int32_t>::max())
    fail("over 2^31 weights are too many to flip");
  return static_cast<std::int32_t>(first);
}

std::vector<std::int32_t> binary_weights(const Network& network) {
  std::vector<std::int32_t> numbers;
  for (const Layer& layer : network.layers) add_binary_weights(layer, numbers);
  add_binary_weights(network.head, numbers);
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

WeightPlace locate_weight(const Graph& graph, std::int32_t weight) {
  const auto [index, place] = find_weight(*graph.program, weight);
  const Instruction& instruction = graph.program->instructions[index];
  const int fan_in = std::get<SumInstruction>(instruction.action).patches.fan_in;
  return {instruction.origin.name, place / fan_in, place % fan_in};
}

Model with_flipped_weights(const Model& model, std::span<const std::int32_t> weights) {
  const auto program = std::make_shared<Program>(*model.graph.program);
  const std::size_t shared = program->tensors.size();
  for (const std::int32_t weight : weights) {
    const auto [index, place] = find_weight(*program, weight);
    // Two nodes that share a tensor each have their own memory for it.
    TensorId& tensor = program->instructions[index].operands[1].tensor;
    if (tensor < shared) {
      program->tensors.push_back(Tensor(program->tensors[tensor]));
      tensor = static_cast<TensorId>(program->tensors.size()) - 1;
    }
    program->tensors[tensor].values[place] *= -1;
  }
  Graph graph = model.graph;
  graph.program = program;
  return lower(std::move(graph), model.domain, model.knife_edges);
}

}  // namespace bnn
