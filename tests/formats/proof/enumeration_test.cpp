#include <gmock/gmock.h>

#include "formats/dimacs/read_dimacs.hpp"
#include "formats/formula/write_formula.hpp"
#include "formats/proof/check_proof.hpp"
#include "formats/proof/write_proof.hpp"

#include "lib/base/control.hpp"
#include "lib/compile/compile.hpp"
#include "tests/support/brute_force.hpp"
#include "tests/support/random_query.hpp"
#include "tests/support/reference_solver.hpp"

namespace bnn::test {
namespace {

constexpr Property kDrawnProperties[] = {Property::Robustness, Property::GlobalRobustness,
                                         Property::Universal, Property::Equivalence,
                                         Property::Inversion};

std::string cnf_text(const Circuit& circuit, Encoding encoding) {
  StringSink cnf;
  write_formula(circuit, {.encoding = encoding}, cnf);
  return cnf.text;
}

std::string checked_proof(const Circuit& circuit, const ProofOptions& options) {
  StringSink lrat;
  write_proof(circuit, options, lrat);
  const std::string cnf = cnf_text(circuit, options.encoding);
  Scanner formula = Scanner::of_bytes("cnf", cnf), proof = Scanner::of_bytes("lrat", lrat.text);
  EXPECT_THAT(check_proof(formula, proof), testing::HasSubstr("LRAT"));
  return lrat.text;
}

// The drawn query if it has no witness; else, where it can be, narrowed until it has none.
std::optional<Query> without_witness(Query query) {
  const Truth truth = brute_force(query);
  if (truth.witnesses == 0) return query;
  if (truth.optimum.value_or(0) == 0) return std::nullopt;
  query.budget = *truth.optimum - 1;
  return query;
}

TEST(OwnProofs, RefuteTheWrittenFormulaForEveryPropertyAndEncoding) {
  int proofs = 0, under_budgets = 0;
  for (int seed = 0; seed < 60; ++seed) {
    for (const Property property : kDrawnProperties) {
      SCOPED_TRACE(fmt::format("seed {}, property {}", seed, static_cast<int>(property)));
      const Query drawn = random_query(seed, property, seed % 4 == 3);
      const std::optional<Query> query = without_witness(drawn);
      const Encoding encoding = kAllEncodings[seed % std::size(kAllEncodings)];
      const Circuit circuit = compile(query.value_or(drawn), {.simplify = seed % 3 != 0});
      if (ReferenceSolver(circuit, encoding).solve()) {
        StringSink lrat;
        EXPECT_THROW(write_proof(circuit, {encoding}, lrat), Error);
        continue;
      }
      checked_proof(circuit, {encoding, seed % 2 == 0 ? LratStyle::Binary : LratStyle::Text});
      ++proofs;
      if (circuit.budget && !circuit.goal.is_constant()) ++under_budgets;
    }
  }
  EXPECT_GT(proofs, 80);
  EXPECT_GT(under_budgets, 15);
}

// Counted forward, under half of `width` neurons fire; counted backward, at least half.
Circuit contradictory_layers(int inputs, int width) {
  Circuit circuit;
  auto weights = std::make_shared<Weights>(Weights{width, inputs});
  Block first{.weights = weights}, second;
  for (int input = 0; input < inputs; ++input) {
    const Var var{++circuit.variable_count};
    circuit.legend.choices.push_back(
        {.input = input, .range = {0, 1}, .variables = {var}, .coding = Thresholds{{1}}});
    first.inputs.push_back({Lit(var), input});
  }
  for (int row = 0; row < width; ++row) {
    for (int input = 0; input < inputs; ++input) {
      weights->values.push_back(
          static_cast<std::int16_t>((row * 37 + input * input * (row + 3)) % 11 - 5));
    }
    first.gates.push_back({Var{++circuit.variable_count}, row, 1});
    second.inputs.push_back({Lit(first.gates.back().out)});
  }
  Block third = second;
  std::reverse(third.inputs.begin(), third.inputs.end());
  second.gates = {{Var{++circuit.variable_count}, 0, width / 2}};
  third.gates = {{Var{++circuit.variable_count}, 0, width / 2}};
  circuit.constraints = {~Lit(second.gates[0].out)};
  circuit.goal = Lit(third.gates[0].out);
  circuit.blocks = {first, second, third};
  return circuit;
}

TEST(OwnProofs, DoNotDependOnTheThreads) {
  const Circuit circuit = contradictory_layers(9, 800);
  EXPECT_TRUE(checked_proof(circuit, {.encoding = Encoding::Adder, .threads = 1}) ==
              checked_proof(circuit, {.encoding = Encoding::Adder, .threads = 3}));
}

TEST(OwnProofs, ComeFromTheSolverWhereEnumerationIsOutOfReach) {
  EXPECT_LT(checked_proof(contradictory_layers(60, 6), {}).size(), 1'000'000);
}

TEST(OwnProofs, AreRefusedPastTheLimitBeforeTheFirstByte) {
  StringSink lrat;
  EXPECT_THAT(
      [&] {
        write_proof(contradictory_layers(20, 800),
                    {.encoding = Encoding::Adder, .most_megabytes = 0}, lrat);
      },
      testing::ThrowsMessage<Error>(testing::HasSubstr("20 free bits would take an estimated")));
  EXPECT_EQ(lrat.text.size(), 0);
}

TEST(OwnProofs, StopWhenAsked) {
  StringSink lrat;
  for (const int inputs : {8, 60}) {
    const Circuit circuit = contradictory_layers(inputs, 6);
    const Control control({.seconds = 0});
    EXPECT_THROW(write_proof(circuit, {}, lrat), Stopped);
  }
}

}  // namespace
}  // namespace bnn::test
