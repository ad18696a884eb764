// The integer network against the float graph, on every input of seeded random networks.
#include "tests/support/random_network.hpp"

#include <gtest/gtest.h>

#include <set>

#include "formats/onnx/read_onnx.hpp"
#include "lib/network/model.hpp"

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

std::vector<Point> all_points(const InputDomain& domain) {
  std::vector<Point> points{{}};
  for (const Interval range : domain.ranges) {
    std::vector<Point> longer;
    for (const Point& point : points) {
      for (InputValue value = range.low; value <= range.high; ++value) {
        longer.emplace_back(point).push_back(value);
      }
    }
    points = std::move(longer);
  }
  return points;
}

Model random_model(int seed, const NetworkRecipe& recipe, KnifeEdges knife_edges) {
  return lower(parse_onnx(random_onnx(seed, recipe)),
               integer_domain(recipe.height * recipe.width, recipe.range), knife_edges);
}

bool has_doubt(const Network& network) {
  for (const Layer& layer : network.layers) {
    for (const Activation& activation : layer.activations) {
      for (const Step& step : activation.steps) {
        if (step.is_knife_edge()) return true;
      }
    }
  }
  return std::any_of(network.scores.begin(), network.scores.end(),
                     [](const Score& score) { return !score.least.empty(); });
}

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
    std::set<ClassIndex> classes;
    for (const Point& point : all_points(model.domain)) {
      const std::vector<float> logits = run(model.graph, model.domain.to_floats(point)).logits;
      ASSERT_EQ(evaluate_logits(model.network, point), logits);
      classes.insert(top_class(logits, model.graph.head));
    }
    varied += classes.size() > 1 ? 1 : 0;
  }
  EXPECT_GT(varied, kSeeds * 9 / 10);
}

TEST(RandomNetwork, InexactSumsLoad) {
  for (int seed = 0; seed < 600; ++seed) {
    SCOPED_TRACE(seed);
    NetworkRecipe recipe = recipe_for(seed);
    recipe.inexact_sums = true;
    EXPECT_NO_THROW(random_model(seed, recipe, static_cast<KnifeEdges>(seed % 3)));
  }
}

}  // namespace
}  // namespace bnn::test
