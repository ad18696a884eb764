#include "lib/encode/encode.hpp"

#include <gtest/gtest.h>

#include <random>

#include "lib/base/error.hpp"
#include "lib/circuit/builder.hpp"
#include "lib/encode/inequalities.hpp"
#include "tests/support/reference_solver.hpp"

namespace bnn::test {
namespace {

// Checks that as many clauses come as were announced.
std::int64_t measured_clauses(const Circuit& circuit, Encoding encoding, std::int64_t most) {
  struct Counter : ClauseSink {
    void add(std::span<const Lit> /*clause*/) override { ++clauses; }
    std::int64_t clauses = 0;
  } counter;
  std::int64_t announced = -1;
  measure_and_encode(circuit, encoding, counter, most,
                     [&](const FormulaSize& size) { announced = size.clauses; });
  EXPECT_EQ(counter.clauses, announced);
  return announced;
}

// Unsimplified gates with every bound from below the least sum to above the largest, on inputs
// that repeat and oppose each other.
Circuit awkward_gates(std::mt19937& random, int inputs) {
  Circuit circuit;
  circuit.variable_count = inputs;
  Block block;
  for (int input = 1; input <= inputs; ++input) {
    circuit.legend.choices.push_back({0, input, {0, 1}, 0, {Var{input}}, Thresholds{{1}}});
    do {
      const auto column = static_cast<std::int32_t>(block.inputs.size());
      block.inputs.push_back({Lit(Var{input}) ^ (random() % 2 == 0), column, 1});
    } while (random() % 6 == 0);
  }
  auto weights = std::make_shared<Weights>(Weights{4, static_cast<int>(block.inputs.size())});
  const int largest = random() % 2 == 0 ? 1 : 1 + static_cast<int>(random() % 6);
  for (int row = 0; row < weights->rows; ++row) {
    Interval range;
    for (int column = 0; column < weights->columns; ++column) {
      const int weight = static_cast<int>(random() % (2 * largest + 1)) - largest;
      weights->values.push_back(static_cast<std::int16_t>(weight));
      (weight < 0 ? range.low : range.high) += weight;
    }
    const std::int64_t only =
        range.low - 1 + static_cast<std::int64_t>(random() % (range.size() + 2));
    for (std::int64_t bound = range.low - 1; bound <= range.high + 1; ++bound) {
      if (row == 0 || bound == only)
        block.gates.push_back({Var{++circuit.variable_count}, row, bound});
    }
  }
  block.weights = weights;
  circuit.blocks.push_back(block);
  return circuit;
}

std::vector<Lit> pattern_lits(int pattern, int inputs) {
  std::vector<Lit> lits(inputs);
  for (int i = 0; i < inputs; ++i) lits[i] = Lit(Var{i + 1}) ^ ((pattern >> i & 1) == 0);
  return lits;
}

Assignment evaluated(const Circuit& circuit, const std::vector<Lit>& lits) {
  Assignment assignment;
  for (const Lit lit : lits) assignment.set(lit);
  evaluate_gates(circuit, assignment);
  return assignment;
}

TEST(Encode, EveryEncodingForcesEveryGate) {
  std::mt19937 random(1);
  for (int round = 0; round < 45; ++round) {
    const int inputs = round % 9;
    const Circuit circuit = awkward_gates(random, inputs);
    for (const Encoding encoding : kAllEncodings) {
      ReferenceSolver solver(circuit, encoding);
      std::vector<Var> variables;
      for (Var var{1}; var.number <= circuit.variable_count; ++var.number) variables.push_back(var);
      for (int pattern = 0; pattern < 1 << inputs; ++pattern) {
        const Assignment expected = evaluated(circuit, pattern_lits(pattern, inputs));
        std::vector<Lit> all;
        all.reserve(variables.size());
        for (const Var var : variables) all.push_back(Lit(var) ^ !expected.holds(Lit(var)));
        ASSERT_TRUE(solver.solve(all)) << "round " << round;
        solver.block(expected, variables);
      }
      ASSERT_FALSE(solver.solve()) << "round " << round << ": a gate can take the wrong value";
      EXPECT_EQ(solver.size().clauses, measured_clauses(circuit, encoding, 1 << 30));
    }
  }
}

TEST(Encode, InequalitiesForceEveryGate) {
  std::mt19937 random(2);
  for (int round = 0; round < 24; ++round) {
    const int inputs = round % 6;
    const Circuit circuit = awkward_gates(random, inputs);
    const auto is_feasible = [&](const Assignment& assignment) {
      bool feasible = true;
      encode_gate_inequalities(circuit, [&](const LinearForm& form) {
        std::int64_t value = form.constant;
        for (const Coefficient& term : form.coefficients) {
          value += assignment.holds(Lit(term.var)) ? term.value : 0;
        }
        feasible = feasible && value >= 0;
      });
      return feasible;
    };
    for (int pattern = 0; pattern < 1 << inputs; ++pattern) {
      const Assignment right = evaluated(circuit, pattern_lits(pattern, inputs));
      ASSERT_TRUE(is_feasible(right));
      for (const Gate& gate : circuit.blocks[0].gates) {
        Assignment wrong = right;
        wrong.set(Lit(gate.out) ^ right.holds(Lit(gate.out)));
        ASSERT_FALSE(is_feasible(wrong));
      }
    }
  }
}

TEST(Encode, RefusesAFormulaOverTheLimit) {
  std::mt19937 random(3);
  EXPECT_THROW(measured_clauses(awkward_gates(random, 8), Encoding::Adder, 10), Error);
}

TEST(Builder, FoldsAndMergesWithoutChangingAGate) {
  std::mt19937 random(4);
  constexpr int kInputs = 4;
  Builder builder({});
  std::vector<Lit> pool{kTrue};
  for (int input = 0; input < kInputs; ++input) {
    pool.push_back(builder.add_choice({0, input, {0, 1}, 0, {}, Thresholds{{1}}}).terms[0].lit);
  }
  struct Asked {
    std::vector<Term> terms;
    std::int64_t bound;
    Lit lit;
  };
  std::vector<Asked> asked(2000);
  for (Asked& gate : asked) {
    gate.terms.resize(random() % 6);
    for (Term& term : gate.terms) {
      term = {pool[random() % pool.size()] ^ (random() % 2 == 0),
              static_cast<int>(random() % 13) - 6};
    }
    gate.bound = static_cast<int>(random() % 15) - 7;
    gate.lit = builder.at_least(gate.terms, gate.bound);
    ASSERT_EQ(builder.at_least(gate.terms, gate.bound), gate.lit);
  }
  const Circuit circuit = std::move(builder).finish();
  for (int pattern = 0; pattern < 1 << kInputs; ++pattern) {
    const Assignment assignment = evaluated(circuit, pattern_lits(pattern, kInputs));
    for (const Asked& gate : asked) {
      std::int64_t sum = 0;
      for (const Term& term : gate.terms) sum += assignment.holds(term.lit) ? term.weight : 0;
      ASSERT_EQ(assignment.holds(gate.lit), sum >= gate.bound);
    }
  }
}

}  // namespace
}  // namespace bnn::test
