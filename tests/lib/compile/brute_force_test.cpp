// The central test: random networks and queries against brute force on the float graph.
// BNN_SEEDS sets how many seeds each property gets.
#include <gtest/gtest.h>

#include <cstdlib>

#include "lib/compile/compile.hpp"
#include "lib/query/witness.hpp"
#include "lib/region/region_size.hpp"
#include "tests/support/brute_force.hpp"
#include "tests/support/onnx_chain.hpp"
#include "tests/support/plain_network.hpp"
#include "tests/support/random_query.hpp"
#include "tests/support/reference_solver.hpp"
#include "tests/support/seeds.hpp"

namespace bnn::test {
namespace {

void expect_verdict(const Query& query, const Circuit& circuit, Encoding encoding,
                    bool has_witness) {
  const std::optional<Assignment> model = ReferenceSolver(circuit, encoding).solve();
  ASSERT_EQ(model.has_value(), has_witness);
  if (model) {
    EXPECT_EQ(replay(query, decode(query, circuit.legend, *model)).fault, "");
  }
}

// Calls visit(assignment) for every assignment of the free variables that meets the requirements.
template <typename Visit>
void for_each_model(const Circuit& circuit, Visit visit) {
  std::vector<Var> free;
  for (const Choice& choice : circuit.legend.choices) {
    free.insert(free.end(), choice.variables.begin(), choice.variables.end());
  }
  ReferenceSolver solver(circuit, Encoding::Auto);
  while (const std::optional<Assignment> model = solver.solve()) {
    visit(*model);
    solver.block(*model, free);
  }
}

void expect_optimum(Query query, std::optional<std::int64_t> optimum) {
  query.minimize = true;
  const Circuit circuit = compile(query);
  std::optional<std::int64_t> best;
  for_each_model(circuit, [&](const Assignment& model) {
    std::int64_t cost = 0;
    for (const Term& term : *circuit.objective) cost += model.holds(term.lit) ? term.weight : 0;
    EXPECT_EQ(replay(query, decode(query, circuit.legend, model)).cost, cost);
    best = std::min(best.value_or(cost), cost);
  });
  EXPECT_EQ(best, optimum);
}

std::int64_t projected_count(Query query, Count over) {
  query.count = over;
  std::int64_t count = 0;
  for_each_model(compile(query), [&](const Assignment&) { ++count; });
  return count;
}

class BruteForce : public testing::TestWithParam<Question> {
 protected:
  // Each witness with a flipped weight lowers a network of its own.
  static int seeds() {
    return GetParam().twist == Question::Twist::WeightFlips ? std::max(seed_count() / 4, 15)
                                                            : seed_count();
  }
};

TEST_P(BruteForce, VerdictOptimumAndCount) {
  int with_witness = 0;
  for (int seed = 0; seed < seeds(); ++seed) {
    SCOPED_TRACE(seed);
    Query query = random_query(seed, GetParam());
    const Truth truth = brute_force(query);
    with_witness += truth.witnesses > 0 ? 1 : 0;
    const Circuit circuit = compile(query);
    for (const Encoding encoding : kAllEncodings) {
      expect_verdict(query, circuit, encoding, truth.witnesses > 0);
    }
    expect_verdict(query, compile(query, {.simplify = false}), kAllEncodings[seed % 5],
                   truth.witnesses > 0);
    if (has_distance(query)) expect_optimum(query, truth.optimum);
    EXPECT_EQ(projected_count(query, Count::Inputs), truth.witnesses);
    if (query.excluded.empty()) {
      EXPECT_EQ(projected_count(query, Count::Patterns), truth.patterns);
    }
    query.count = Count::Inputs;
    EXPECT_EQ(region_size(query, compile(query).legend), std::to_string(truth.region));
    if (HasFailure()) return;
  }
  EXPECT_GE(with_witness, seeds() / 10);
  if (GetParam().twist == Question::Twist::None && GetParam().property != Property::Monotonicity) {
    EXPECT_LT(with_witness, seeds() * 9 / 10);
  }
}

// With knife edges free, no witness is lost, and a model that fails to replay names its edge.
TEST_P(BruteForce, KnifeEdgesNeverHideAWitness) {
  for (int seed = 0; seed < seeds(); ++seed) {
    SCOPED_TRACE(seed);
    const Query query = random_query(seed, GetParam(), true);
    const Circuit circuit = compile(query);
    const std::optional<Assignment> model = ReferenceSolver(circuit, Encoding::Auto).solve();
    if (!model) {
      ASSERT_EQ(brute_force(query).witnesses, 0);
    } else if (!replay(query, decode(query, circuit.legend, *model)).holds()) {
      ASSERT_NE(replay(query, decode(query, circuit.legend, *model)).doubt, "");
    }
  }
}

// The two readings of a count enclose the interpreter's, and the lower one holds only witnesses.
TEST_P(BruteForce, BoundedKnifeEdgesEncloseTheCount) {
  int apart = 0;
  for (int seed = 0; seed < seeds(); ++seed) {
    SCOPED_TRACE(seed);
    Query query = random_query(seed, GetParam(), true);
    const std::int64_t witnesses = brute_force(query).witnesses;
    const std::int64_t most = projected_count(query, Count::Inputs);
    query.count = Count::Inputs;
    const Circuit circuit = compile(query, {.readings = Readings::Every});
    std::int64_t least = 0;
    for_each_model(circuit, [&](const Assignment& model) {
      ++least;
      const Replay result = replay(query, decode(query, circuit.legend, model));
      if (result.holds()) return;
      // Equal neurons of two copies round alike, which the circuit knows and replay does not.
      ASSERT_TRUE(query.tolerance && !result.doubt.empty()) << result.fault;
      const auto is_near = [&](double one, double two) {
        return std::abs(one - two) <= query.tolerance;
      };
      EXPECT_FALSE(std::ranges::equal(result.outputs.at(0), result.outputs.at(1), is_near));
    });
    ASSERT_LE(least, witnesses);
    ASSERT_LE(witnesses, most);
    apart += least < most ? 1 : 0;
  }
  if (GetParam().twist == Question::Twist::None && GetParam().property != Property::Monotonicity) {
    EXPECT_GT(apart, 0);
  }
}

// Without a solver, to which thousands of pairs are a burden.
std::int64_t count_by_evaluation(Query query, const CompileOptions& options) {
  query.count = Count::Inputs;
  const Circuit circuit = compile(query, options);
  const std::vector<Var> free = circuit.legend.input_variables();
  std::int64_t count = 0;
  for (int bits = 0; bits < 1 << free.size(); ++bits) {
    Assignment assignment;
    for (std::size_t i = 0; i < free.size(); ++i)
      assignment.set(Lit(free[i]) ^ ((bits >> i & 1) == 0));
    evaluate_gates(circuit, assignment);
    count +=
        std::ranges::all_of(circuit.requirements(), [&](Lit lit) { return assignment.holds(lit); })
            ? 1
            : 0;
  }
  return count;
}

TEST(ManyClasses, ARankingSaysWhatThePairsSay) {
  const std::array properties{Property::GlobalRobustness, Property::Equivalence,
                              Property::Monotonicity};
  const int seeds = seed_count(30);
  int ranked = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    const bool is_inexact = seed % 2 == 1;
    const Query query =
        random_query(seed, {properties[seed % 3], Question::Twist::ManyClasses}, is_inexact);
    ranked +=
        compile(query).variable_count != compile(query, {.ranks_classes = false}).variable_count
            ? 1
            : 0;
    const std::int64_t witnesses = brute_force(query).witnesses;
    if (!is_inexact) {
      ASSERT_EQ(count_by_evaluation(query, {}), witnesses);
      continue;
    }
    for (const Readings readings : {Readings::Some, Readings::Every}) {
      const std::int64_t count = count_by_evaluation(query, {.readings = readings});
      ASSERT_TRUE(readings == Readings::Some ? count >= witnesses : count <= witnesses);
      ASSERT_EQ(count, count_by_evaluation(query, {.readings = readings, .ranks_classes = false}));
    }
  }
  EXPECT_GT(ranked, seeds / 4);
}

Query global_query(const Graph& graph, Interval range) {
  Query query{Property::GlobalRobustness,
              std::make_shared<Model>(lower(graph, integer_domain(graph.input_count, range)))};
  query.budget = 1;
  return query;
}

TEST(ManyClasses, TenTimesAsManyTakeTenTimesTheGates) {
  const auto gates = [](int classes) {
    Query query =
        global_query(parse_onnx(plain_onnx({.hidden = 20, .classes = classes})), {0, 255});
    query.margin = 3;
    return compile(query).variable_count;
  };
  EXPECT_LT(gates(1000), 11 * gates(100));
}

// The two points have equal neurons on equal units, and the interpreter still tells them apart.
TEST(Pairs, RoundAlikeOnlyOnEqualFloats) {
  OnnxChain through = OnnxChain({1, 1}).with("Mul", 3.3F).with("Add", 7.1F);
  const std::string x = through.last;
  through.then("Sign").with("Mul", 0.3F);
  through.last = through.onnx.node("Add", {x, through.onnx.node("Sub", {through.last, x})});
  const OnnxChain within_an_edge = OnnxChain({1, 1})
                                       .with("Mul", 0x1p-25F)
                                       .with("Add", 0.3F)
                                       .batch_norm(0.7F, 0, 0.3F + 0x1p-24F, 2)
                                       .binarize()
                                       .dense(1, {1});
  for (const Query& query :
       {global_query(OnnxChain(through).dense(2, {1, 0}, {0, 0.3F}).graph(), {0, 9}),
        global_query(OnnxChain(through).dense(1, {1}, {-0.3F}).binarize().dense(1, {1}).graph(),
                     {0, 9}),
        global_query(within_an_edge.graph(), {0, 3})}) {
    ASSERT_GT(brute_force(query).witnesses, 0);
    EXPECT_TRUE(ReferenceSolver(compile(query), Encoding::Auto).solve());
    EXPECT_EQ(compile({Property::Equivalence, query.model, query.model}).goal, kFalse);
  }
}

// This network has a patch of inputs that no neuron reads.
TEST(Patterns, LeaveOutInputsThatNothingReads) {
  const Query query = random_query(647, Property::Robustness);
  EXPECT_EQ(projected_count(query, Count::Patterns), brute_force(query).patterns);
}

TEST(RegionSize, WideL1Balls) {
  Query query;
  query.norm = Norm::One;
  Legend legend;
  for (const InputValue origin : {0, 7, 20}) {
    legend.choices.push_back(
        {0, static_cast<int>(legend.choices.size()), {0, 30}, origin, {}, BitWeights{}});
  }
  for (const int budget : {5, 25, 60, 1000}) {
    query.budget = budget;
    int inside = 0;
    for (int point = 0; point < 31 * 31 * 31; ++point) {
      const Point values{point % 31, point / 31 % 31, point / (31 * 31)};
      inside += cost_between(Norm::One, {0, 7, 20}, values) <= budget ? 1 : 0;
    }
    EXPECT_EQ(region_size(legend, has_pairs(query), query.norm, query.budget),
              std::to_string(inside));
  }
}

INSTANTIATE_TEST_SUITE_P(Further, BruteForce, testing::ValuesIn(further_questions()));
INSTANTIATE_TEST_SUITE_P(Properties, BruteForce,
                         testing::Values(Property::Robustness, Property::GlobalRobustness,
                                         Property::Universal, Property::Equivalence,
                                         Property::Inversion));

}  // namespace
}  // namespace bnn::test
