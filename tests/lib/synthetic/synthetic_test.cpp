// Generated networks against their ONNX files, run on every input by the float interpreter.
#include <gtest/gtest.h>

#include <bit>

#include "formats/onnx/blueprint_onnx.hpp"
#include "formats/onnx/read_onnx.hpp"
#include "lib/synthetic/plant.hpp"
#include "lib/synthetic/random_network.hpp"
#include "lib/synthetic/sensitivity.hpp"
#include "lib/synthetic/twin.hpp"

namespace bnn::synthetic {
namespace {

constexpr int kInputs = 8;

unsigned number_of(const Point& input) {
  unsigned number = 0;
  for (std::size_t i = 0; i < input.size(); ++i) number |= static_cast<unsigned>(input[i]) << i;
  return number;
}

// By the input's number.
std::vector<std::vector<float>> all_outputs(const Blueprint& network) {
  const Graph graph = parse_onnx(blueprint_onnx(network));
  std::vector<std::vector<float>> outputs;
  for (unsigned number = 0; number < 1U << kInputs; ++number) {
    std::vector<float> input(kInputs);
    for (int i = 0; i < kInputs; ++i) input[i] = static_cast<float>(number >> i & 1U);
    outputs.push_back(run(graph, input).logits);
  }
  return outputs;
}

Blueprint drawn_network(Random& random, std::int64_t outputs) {
  std::vector<LayerPlan> plans(random.below(3) + 1);
  for (LayerPlan& plan : plans) plan = {random.below(8) + 4, random.below(7)};
  plans.push_back({outputs});
  return random_network({kInputs}, plans, random);
}

TEST(Synthetic, ATwinGivesTheSameOutputs) {
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed, 0);
    const Blueprint network =
        seed % 2 == 0 ? drawn_network(random, 3)
                      : random_network({1, 2, 4}, {{3, 3, 2}, {4, 0, 1, 2}, {3}}, random);
    EXPECT_EQ(all_outputs(disguised_twin(network, random)), all_outputs(network)) << seed;
  }
}

TEST(Synthetic, NoFlipsGainMoreThanTheBoundAndSomeReachIt) {
  int reached = 0;
  for (int seed = 0; seed < 30; ++seed) {
    Random random(seed, 1);
    const Blueprint network = drawn_network(random, 1);
    const auto outputs = all_outputs(network);
    const Point image = random_bits(kInputs, random);
    const int flips = 1 + seed % 2;
    const auto gain_from = [&](unsigned start) {
      float gain = 0;
      for (unsigned other = 0; other < outputs.size(); ++other) {
        if (std::popcount(start ^ other) <= flips)
          gain = std::max(gain, outputs[other][0] - outputs[start][0]);
      }
      return static_cast<std::int64_t>(gain);
    };
    const std::int64_t gain = gain_from(number_of(image)), bound = most_gain(network, image, flips);
    EXPECT_LE(gain, bound) << seed;
    reached += gain > 0 && gain + 2 > bound ? 1 : 0;
    const std::int64_t anywhere = most_gain(network, std::nullopt, flips);
    for (unsigned start = 0; start < outputs.size(); start += 5)
      EXPECT_LE(gain_from(start), anywhere) << seed;
  }
  EXPECT_GT(reached, 0);
}

TEST(Synthetic, ThePlantedInputHasTheLastClass) {
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed, 2);
    Blueprint network = drawn_network(random, 3);
    const Point witness = plant_witness(network, seed % 2, random);
    const std::vector<float> outputs = all_outputs(network)[number_of(witness)];
    EXPECT_GT(outputs[2], std::max(outputs[0], outputs[1])) << seed;
  }
}

TEST(Synthetic, ThePlantedOptimumIsHalfOfTheInputs) {
  for (int seed = 0; seed < 10; ++seed) {
    Random random(seed, 3);
    const PlantedOptimum planted = plant_optimum(kInputs, 2 + 2 * (seed % 2), random);
    const auto outputs = all_outputs(planted.network);
    int nearest = kInputs;
    for (unsigned number = 0; number < outputs.size(); ++number) {
      if (outputs[number][0] > 0)
        nearest = std::min(nearest, std::popcount(number ^ number_of(planted.image)));
    }
    EXPECT_EQ(nearest, kInputs / 2) << seed;
    EXPECT_GT(outputs[number_of(planted.nearest)][0], 0) << seed;
  }
}

}  // namespace
}  // namespace bnn::synthetic
