// The integer network against the float graph, on every input of seeded random networks.
#include "tests/support/random_network.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <set>

#include "formats/onnx/read_onnx.hpp"
#include "lib/graph/program.hpp"
#include "lib/network/summary.hpp"
#include "tests/support/every_point.hpp"

namespace bnn::test {
namespace {

NetworkRecipe recipe_for(int seed) {
  const std::vector<NetworkRecipe> sizes = {
      {2, 2, {0, 3}}, {2, 3, {0, 2}}, {3, 3, {0, 1}}, {1, 3, {-2, 5}}, {1, 2, {0, 20}}};
  NetworkRecipe recipe = sizes[seed % 5];
  recipe.logits = 1 + seed % 4;
  recipe.raw_inputs = seed % 3 == 0;
  return recipe;
}

Model random_model(int seed, const NetworkRecipe& recipe, KnifeEdges knife_edges) {
  return lower(parse_onnx(random_onnx(seed, recipe)),
               integer_domain(recipe.height * recipe.width, recipe.range), knife_edges);
}

bool has_doubt(const Network& network) {
  return !list_knife_edges(network).empty() || !inexact_logits(network).empty();
}

// Another runtime: it adds the terms of each sum in float32, in a random order.
std::vector<float> run_sloppily(const Program& program, const std::vector<float>& input,
                                std::mt19937& random) {
  std::vector<std::vector<float>> tensors;
  tensors.reserve(program.tensors.size());
  for (const Tensor& tensor : program.tensors) tensors.push_back(tensor.values);
  tensors[kInputTensor] = input;
  for (const Instruction& instruction : program.instructions) {
    std::vector<std::span<const float>> operands;
    operands.reserve(instruction.operands.size());
    for (const TensorRead& operand : instruction.operands)
      operands.emplace_back(tensors[operand.tensor]);
    std::vector<float>& result = tensors[instruction.output];
    result = execute(instruction, operands, program.tensors[instruction.output].size);
    const auto* sum = std::get_if<SumInstruction>(&instruction.action);
    for (int element = 0; sum != nullptr && element < result.size(); ++element) {
      const auto [patch, row] = sum->position(element);
      std::vector<float> terms;
      for (const int cell : sum->patches.at(patch)) {
        const float weight = operands[1][row * sum->patches.fan_in + terms.size()];
        terms.push_back(cell == kNoCell ? 0 : weight * operands[0][cell]);
      }
      std::shuffle(terms.begin(), terms.end(), random);
      result[element] = std::accumulate(terms.begin(), terms.end(), 0.0F);
    }
  }
  return tensors[program.logits];
}

// Searches for a reading of the knife edges that gives the logits.
class EdgeSearch {
 public:
  EdgeSearch(const Network& network, const Point& point, std::vector<float> logits)
      : network_(network), units_(point), logits_(std::move(logits)) {
    units_.resize(network.unit_count);
  }

  // Nothing when there are too many readings to try.
  std::optional<bool> succeeds() {
    const bool found = from(0, 0);
    return found || visits_ < kMostVisits ? std::optional(found) : std::nullopt;
  }

 private:
  static constexpr int kMostVisits = 2000;

  std::int64_t sum_of(const Layer& layer, const Neuron& neuron) const {
    std::int64_t sum = 0;
    for (int i = 0; i < layer.fan_in; ++i) {
      const Unit unit = layer.patch(neuron.patch)[i];
      if (unit != kPadding)
        sum += units_[unit] * (layer.weights ? layer.weights->row(neuron.row)[i] : 1);
    }
    return sum;
  }

  std::set<std::int64_t> values_of(const Layer& layer, const Neuron& neuron) const {
    std::set<std::int64_t> values;
    if (layer.activations.empty()) {
      for (const Unit unit : layer.patch(neuron.patch)) {
        if (unit != kPadding) values.insert(units_[unit]);
      }
      return {layer.kind == Layer::Kind::Maximum ? *values.rbegin() : *values.begin()};
    }
    const std::int64_t sum = sum_of(layer, neuron);
    values = {layer.activations[neuron.activation].base};
    for (const Step& step : layer.activations[neuron.activation].steps) {
      if (sum < step.may_from) continue;
      for (const std::int64_t value : sum < step.must_from ? values : std::exchange(values, {})) {
        values.insert(value + step.rise);
      }
    }
    return values;
  }

  bool head_agrees() const {
    for (int logit = 0; logit < logits_.size(); ++logit) {
      const Neuron& neuron = network_.head.neurons[logit];
      const Score& score = network_.scores[neuron.activation];
      const std::int64_t entry = (sum_of(network_.head, neuron) - score.lowest_sum) / score.stride;
      invariant(entry >= 0 && entry < score.size());
      if (!score.possible(entry).contains(logits_[logit])) return false;
    }
    return true;
  }

  bool from(int depth, int neuron) {
    if (++visits_ >= kMostVisits) return false;
    if (depth == network_.layers.size()) return head_agrees();
    const Layer& layer = network_.layers[depth];
    if (neuron == layer.neurons.size()) return from(depth + 1, 0);
    for (const std::int64_t value : values_of(layer, layer.neurons[neuron])) {
      units_[layer.first_unit + neuron] = value;
      if (from(depth, neuron + 1)) return true;
    }
    return false;
  }

  const Network& network_;
  std::vector<std::int64_t> units_;
  std::vector<float> logits_;
  int visits_ = 0;
};

TEST(RandomNetwork, LogitsEqualTheFloatGraphsOnEveryInput) {
  constexpr int kSeeds = 600;
  int varied = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    const NetworkRecipe recipe = recipe_for(seed);
    const bool widens = seed % 7 == 0;
    const Model model = random_model(seed, recipe, widens ? KnifeEdges::All : KnifeEdges::Sums);
    ASSERT_EQ(sums_raw_inputs(model.graph), recipe.raw_inputs);
    ASSERT_TRUE(widens || !has_doubt(model.network));
    std::set<int> classes;
    for (const Point& point : every_point(model.domain)) {
      const std::vector<float> logits = run(model.graph, model.domain.to_floats(point)).logits;
      ASSERT_EQ(evaluate_logits(model.network, point), logits);
      classes.insert(top_class(logits, model.graph.head).value);
    }
    varied += classes.size() > 1 ? 1 : 0;
  }
  EXPECT_GT(varied, kSeeds * 9 / 10);
}

TEST(RandomNetwork, KnifeEdgesCoverEveryOrderOfSummation) {
  std::mt19937 random(1);
  int explained_differences = 0;
  for (int seed = 0; seed < 800; ++seed) {
    SCOPED_TRACE(seed);
    NetworkRecipe recipe = recipe_for(seed);
    recipe.inexact_sums = seed < 600;
    recipe.float_parts = seed >= 400;
    const auto knife_edges = static_cast<KnifeEdges>(seed / 3 % 3);
    const Model model = random_model(seed, recipe, knife_edges);
    const std::vector<Point> points = every_point(model.domain);
    for (int sample = 0; sample < 30; ++sample) {
      const Point& point = points[random() % points.size()];
      const std::vector<float> input = model.domain.to_floats(point);
      const std::vector<float> exact = run(model.graph, input).logits;
      const std::vector<float> logits = knife_edges == KnifeEdges::None
                                            ? exact
                                            : run_sloppily(*model.graph.program, input, random);
      const std::optional<bool> explained = EdgeSearch(model.network, point, logits).succeeds();
      ASSERT_NE(explained, false);
      explained_differences += explained && logits != exact ? 1 : 0;
    }
  }
  EXPECT_GT(explained_differences, 300);
}

}  // namespace
}  // namespace bnn::test
