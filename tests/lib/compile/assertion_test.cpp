// Random assertions over real inputs: a model always replays, and no sampled witness is missed.
#include <gtest/gtest.h>

#include <random>

#include "lib/base/error.hpp"
#include "lib/compile/compile.hpp"
#include "lib/query/conclude.hpp"
#include "lib/query/logit_judge.hpp"
#include "lib/query/witness.hpp"
#include "tests/support/onnx_chain.hpp"
#include "tests/support/random_assertion.hpp"
#include "tests/support/reference_solver.hpp"

namespace bnn::test {
namespace {

bool holds_on_floats(const Query& query, const Witness& witness) {
  const Replay replayed = replay(query, witness);
  if (replayed.doubt.empty()) return replayed.holds();
  std::vector<Inference> inferences;
  inferences.reserve(witness.points.size());
  for (const Point& point : witness.points)
    inferences.push_back(run(query.model->graph, query.model->domain.to_floats(point)));
  return LogitJudge(query.ties).satisfies(query, witness, {}, &inferences) == Holds::Always;
}

bool has_sampled_witness(const Query& query) {
  const int steps = query.other ? 4 : 13;
  std::vector<Point> points;
  for (int i = 0; i < steps * steps; ++i) {
    const auto at = [&](int step) { return float_ordinal(3.0F * step / (steps - 1)); };
    points.push_back({at(i / steps), at(i % steps)});
  }
  for (const Point& first : points) {
    if (!query.other && holds_on_floats(query, {{first}})) return true;
    for (const Point& second : points) {
      if (query.other && holds_on_floats(query, {{first, second}})) return true;
    }
  }
  return false;
}

TEST(Assertions, AgreeWithSampling) {
  int witnesses = 0, refutations = 0;
  for (int seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    const Query query = random_asserted_query(seed);
    const Circuit circuit = compile(query);
    const std::optional<Assignment> model = ReferenceSolver(circuit, Encoding::Auto).solve();
    if (model) {
      witnesses += conclude(query, circuit.legend, {.model = model}).witness ? 1 : 0;
    } else {
      ASSERT_FALSE(has_sampled_witness(query));
      ++refutations;
    }
  }
  EXPECT_GT(witnesses, 60);
  EXPECT_GT(refutations, 30);
}

// Lines against constants, tables, and lines of the same or another slope, at one point each.
TEST(Assertions, OnRealWeightsEncloseTheInterpreter) {
  std::mt19937 random(1);
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  const auto draw_model = [&](bool is_real, bool squashes) {
    std::vector<float> weights(4);
    const float scale = std::ldexp(1.0F, -below(4));
    for (float& weight : weights)
      weight = is_real ? scale * static_cast<float>(below(20001) - 10000) / 9973 : below(3) - 1;
    OnnxChain chain = OnnxChain({1, kAssertedInputs}).dense(2, weights, {0.25F, -0.5F});
    if (squashes) chain.then("Sigmoid");
    return std::make_shared<Model>(lower(chain.graph(), integer_domain(kAssertedInputs, {0, 3})));
  };
  constexpr int kTrials = 150;
  int decided = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    SCOPED_TRACE(trial);
    Query query{Property::Assertions, draw_model(true, below(3) == 0)};
    query.other = draw_model(below(3) > 0, below(3) == 0);
    query.assertions.spread = {0, 0};
    Comparison comparison{output(0), output(1, below(2)), 0.25 * (below(5) - 2), below(2) == 0};
    if (below(4) == 0) comparison.right.reset();
    if (below(2) == 0) std::swap(comparison.left, comparison.right);
    const Point point{below(4), below(4)};
    Assertion& formula = query.assertions.formula = {Assertion::Kind::All};
    formula.parts.push_back(comparing(comparison));
    for (int input = 0; input < kAssertedInputs; ++input) {
      const Operand operand{Operand::Kind::Input, 0, input};
      const auto value = static_cast<double>(point[input]);
      formula.parts.push_back(comparing({operand, std::nullopt, value}));
      formula.parts.push_back(comparing({std::nullopt, operand, -value}));
    }
    const auto is_satisfiable = [&](Readings readings) {
      return ReferenceSolver(compile(query, {.readings = readings}), Encoding::Adder)
          .solve()
          .has_value();
    };
    const bool may = is_satisfiable(Readings::Some), must = is_satisfiable(Readings::Every);
    ASSERT_TRUE(may || !holds_on_floats(query, {{point, point}}));
    ASSERT_TRUE(!must || replay(query, {{point, point}}).holds());
    decided += may == must ? 1 : 0;
  }
  EXPECT_GT(decided, kTrials * 9 / 10);
}

TEST(Assertions, ABoundOnSoftmaxIsRefused) {
  Graph graph = drawn_graph(0);
  for (int seed = 1; graph.head != Head::Softmax; ++seed) graph = drawn_graph(seed);
  Query query = real_query(graph);
  query.assertions.formula = comparing({output(1), std::nullopt, 0.5});
  EXPECT_THROW(compile(query), Error);
}

TEST(Assertions, AGridProvesNothing) {
  Query query{Property::Assertions};
  query.model =
      std::make_shared<Model>(lower(drawn_graph(0, true), integer_domain(kAssertedInputs, {0, 3})));
  EXPECT_EQ(compile(query).legend.gap, Reason{Reason::Kind::Grid});
}

}  // namespace
}  // namespace bnn::test
