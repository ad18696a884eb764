// The reduction that makes counting for BNNs #P-hard (Baluta et al., CCS 2019). Bits become -1 and
// +1. A clause of m literals is a neuron with their signs as weights, which fires unless its sum is
// -m. The output is positive when every such neuron fires.
#include "formats/onnx/formula_network.hpp"

#include <fmt/core.h>

#include <bit>

#include "formats/dimacs/read_dimacs.hpp"
#include "formats/onnx/onnx_builder.hpp"

namespace bnn {
namespace {

constexpr std::int64_t kLargestDenseLayer = 1 << 22;

struct ClauseNeuron {
  std::vector<std::int32_t> literals;
  float bias = 0;  // it fires when its sum plus this is not negative
};

std::vector<ClauseNeuron> read_clause_neurons(DimacsReader& reader, const Scanner& scanner) {
  std::vector<ClauseNeuron> neurons;
  std::int64_t literals = 0;
  for (std::vector<std::int32_t> clause; reader.next(clause);) {
    std::sort(clause.begin(), clause.end());
    clause.erase(std::unique(clause.begin(), clause.end()), clause.end());
    const bool is_tautology = std::any_of(clause.begin(), clause.end(), [&](std::int32_t literal) {
      return std::binary_search(clause.begin(), clause.end(), -literal);
    });
    if (is_tautology) continue;
    literals += std::ssize(clause);
    if (literals > kMostReducedLiterals) {
      scanner.refuse(fmt::format("over {} literals, which is the limit", kMostReducedLiterals));
    }
    neurons.push_back({clause, static_cast<float>(clause.size()) - 1});
  }
  return neurons;
}

std::string binarize(OnnxBuilder& onnx, const std::string& value, float threshold) {
  const std::string fires = onnx.node("GreaterOrEqual", {value, onnx.scalar(threshold)});
  return onnx.node("Where", {fires, onnx.scalar(1), onnx.scalar(-1)});
}

std::string dense_clauses(OnnxBuilder& onnx, const std::string& signs, std::int64_t variables,
                          const std::vector<ClauseNeuron>& neurons) {
  const std::int64_t count = std::ssize(neurons);
  std::vector<float> weights(count * variables);
  std::vector<float> biases;
  for (const ClauseNeuron& neuron : neurons) {
    for (const std::int32_t literal : neuron.literals) {
      weights[biases.size() * variables + std::abs(literal) - 1] = literal > 0 ? 1 : -1;
    }
    biases.push_back(neuron.bias);
  }
  return onnx.node(
      "Gemm", {signs, onnx.constant({count, variables}, weights), onnx.constant({count}, biases)},
      {{"transB", std::int64_t{1}}});
}

// The same sums without most of the zeros: clauses of like length gather their own variables, and
// each is one group of a convolution.
std::string sparse_clauses(OnnxBuilder& onnx, const std::string& signs,
                           const std::vector<ClauseNeuron>& neurons) {
  struct Block {
    std::vector<float> variables, weights, biases;
  };
  std::map<std::int64_t, Block> blocks;
  for (const ClauseNeuron& neuron : neurons) {
    const std::size_t width = std::bit_ceil(neuron.literals.size());
    Block& block = blocks[width];
    for (const std::int32_t literal : neuron.literals) {
      block.variables.push_back(std::abs(literal) - 1);
      block.weights.push_back(literal > 0 ? 1 : -1);
    }
    block.biases.push_back(neuron.bias);
    block.variables.resize(block.biases.size() * width);
    block.weights.resize(block.biases.size() * width);
  }
  std::vector<std::string> parts;
  for (const auto& [width, block] : blocks) {
    const std::int64_t count = std::ssize(block.biases);
    const std::string gathered = onnx.node(
        "Gather", {signs, onnx.constant({count, width}, block.variables, OnnxType::Int32)},
        {{"axis", std::int64_t{1}}});
    const std::string sums = onnx.node("Conv",
                                       {gathered, onnx.constant({count, 1, width}, block.weights),
                                        onnx.constant({count}, block.biases)},
                                       {{"group", count}});
    parts.push_back(onnx.node("Flatten", {sums}));
  }
  return onnx.node("Concat", parts, {{"axis", std::int64_t{1}}});
}

}  // namespace

std::string formula_network(Scanner& formula) {
  DimacsReader reader(formula);
  if (std::max<std::int64_t>(reader.variables(), reader.clauses()) > kMostReducedClauses) {
    formula.refuse(fmt::format("{} variables and {} clauses; the limit is {} of each",
                               reader.variables(), reader.clauses(), kMostReducedClauses));
  }
  std::vector<ClauseNeuron> neurons = read_clause_neurons(reader, formula);
  // A network needs an input and a neuron. Neither of these changes the number of models.
  if (reader.variables() == 0) neurons.push_back({{-1}, 0});
  if (neurons.empty()) neurons.emplace_back();
  const std::int64_t variables = std::max(reader.variables(), 1);
  const std::int64_t count = std::ssize(neurons);

  OnnxBuilder onnx({kSymbolicSize, variables});
  const std::string signs = binarize(onnx, OnnxBuilder::kInput, 0.5F);
  const std::string sums = count * variables <= kLargestDenseLayer
                               ? dense_clauses(onnx, signs, variables, neurons)
                               : sparse_clauses(onnx, signs, neurons);
  const std::string output = onnx.node(
      "Gemm", {binarize(onnx, sums, 0), onnx.constant({count, 1}, std::vector<float>(count, 1)),
               onnx.constant({1}, {static_cast<float>(1 - count)})});
  return onnx.finish({output, Shape{kSymbolicSize, 1}});
}

}  // namespace bnn
