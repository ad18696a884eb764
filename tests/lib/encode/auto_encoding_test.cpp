// Layered circuits of the shapes for which the default encoding makes different choices.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "lib/circuit/builder.hpp"
#include "lib/encode/encode.hpp"
#include "lib/encode/shape.hpp"

namespace bnn::test {
namespace {

struct Layer {
  int neurons;
  int reach;  // how many neighbouring operands a neuron can read
  std::vector<int> weights = {-1, -1, 0, 1, 1, 2};
};

std::vector<Lit> add_inputs(Builder& builder, int count) {
  std::vector<Lit> inputs(count);
  for (int input = 0; input < count; ++input) {
    inputs[input] = builder.add_choice({0, input, {0, 1}, 0, {}, Thresholds{{1}}}).terms[0].lit;
  }
  return inputs;
}

Lit as_neuron(Builder& builder, Lit lit) {
  builder.circuit().legend.neurons.push_back({.lit = lit});
  return lit;
}

// The last layer stands for the class comparisons.
Circuit layered_circuit(std::mt19937& random, int inputs, const std::vector<Layer>& layers) {
  Builder builder({});
  std::vector<Lit> operands = add_inputs(builder, inputs);
  for (const Layer& layer : layers) {
    std::vector<Lit> outs;
    for (int neuron = 0; neuron < layer.neurons; ++neuron) {
      const std::size_t first = random() % operands.size();
      std::vector<Term> terms;
      std::int64_t total = 0;
      for (int i = 0; i < layer.reach; ++i) {
        terms.push_back({operands[(first + i) % operands.size()],
                         layer.weights[random() % layer.weights.size()]});
        total += terms.back().weight;
      }
      const Lit out = builder.at_least(terms, total / 2 + static_cast<int>(random() % 3));
      outs.push_back(&layer == &layers.back() ? out : as_neuron(builder, out));
    }
    operands = std::move(outs);
  }
  builder.circuit().goal = builder.any(operands);
  return std::move(builder).finish();
}

struct Definitions : ClauseSink {
  explicit Definitions(const Circuit& circuit) : size(encode(circuit, Encoding::Auto, *this)) {
    clauses.resize(size.definitions);
  }

  void add(std::span<const Lit> clause) override {
    std::set<Var> variables{Var{}};
    for (const Lit lit : clause) EXPECT_TRUE(variables.insert(lit.var()).second);
    clauses.emplace_back(clause.begin(), clause.end());
  }

  bool has_unit_on(Lit lit) const {
    return std::any_of(clauses.begin(), clauses.end(), [&](const std::vector<Lit>& clause) {
      return clause.size() == 1 && clause[0].var() == lit.var();
    });
  }

  std::vector<std::vector<Lit>> clauses;
  FormulaSize size;
};

// The promise of encode.hpp: one pass over the definitions sets every variable, and rightly.
void expect_evaluation(const Circuit& circuit, std::mt19937& random) {
  const Definitions definitions(circuit);
  for (int round = 0; round < 12; ++round) {
    Assignment expected;
    for (const Var var : circuit.legend.free_variables())
      expected.set(Lit(var) ^ (random() % 2 == 0));
    Assignment found = expected;
    evaluate_gates(circuit, expected);
    for (const std::vector<Lit>& clause : definitions.clauses) {
      const auto fails = [&](Lit lit) { return found.holds(~lit); };
      if (!found.value(clause[0]) && std::all_of(clause.begin() + 1, clause.end(), fails))
        found.set(clause[0]);
    }
    for (const std::vector<Lit>& clause : definitions.clauses) {
      ASSERT_TRUE(
          std::any_of(clause.begin(), clause.end(), [&](Lit lit) { return found.holds(lit); }));
    }
    for (Var var{1}; var.number <= definitions.size.variables; ++var.number) {
      ASSERT_TRUE(found.value(Lit(var))) << var.number;
      if (var.number > circuit.variable_count) continue;
      ASSERT_EQ(found.value(Lit(var)), expected.value(Lit(var))) << var.number;
    }
  }
}

struct Family {
  const char* name;
  int inputs;
  std::vector<Layer> layers;
  bool is_sparse, cuts_at_neurons;
};

TEST(AutoEncoding, DefinitionsEvaluateEveryShapeOfCircuit) {
  const std::vector<int> signs = {-1, 1};
  const std::vector<Family> families = {
      {"convolutional", 20, {{50, 3}, {60, 3}, {8, 40}, {3, 8}}, true, false},
      {"wide comparisons", 30, {{150, 3, signs}, {2, 150, signs}}, true, false},
      {"few inputs", 5, {{30, 4}, {30, 6}, {20, 12}, {3, 20}}, true, false},
      {"narrow first layer", 40, {{8, 24}, {20, 4}, {30, 14}, {3, 24}}, true, true},
      {"raw inputs", 30, {{6, 30, {-90, -37, 37, 101}}, {12, 5}, {3, 12}}, true, true},
      {"own scales", 24, {{40, 5}, {3, 40, {-77, 77, 23, 100}}}, true, false},
      {"dense, few inputs", 11, {{200, 11, signs}, {14, 200, signs}, {3, 14}}, false, false},
      {"dense, narrow", 150, {{7, 150, signs}, {12, 7}, {3, 12}}, false, true},
      {"dense", 100, {{110, 100, signs}, {3, 110, signs}}, false, false},
  };
  std::mt19937 random(5);
  for (const Family& family : families) {
    SCOPED_TRACE(family.name);
    for (int round = 0; round < (family.is_sparse ? 6 : 1); ++round) {
      const Circuit circuit = layered_circuit(random, family.inputs, family.layers);
      const CircuitShape shape(circuit);
      EXPECT_EQ(shape.is_sparse, family.is_sparse);
      EXPECT_EQ(shape.cuts_at_neurons, family.cuts_at_neurons);
      expect_evaluation(circuit, random);
    }
  }
}

TEST(AutoEncoding, FoldsAConstantNeuronButNoOutput) {
  for (const bool is_neuron : {true, false}) {
    Builder builder({});
    const std::vector<Lit> in = add_inputs(builder, 2);
    const Lit never = builder.all({as_neuron(builder, builder.all({in[0], in[1]})),
                                   as_neuron(builder, builder.all({in[0], ~in[1]}))});
    builder.circuit().goal = is_neuron ? as_neuron(builder, never) : never;
    const Circuit circuit = std::move(builder).finish();
    EXPECT_EQ(Definitions(circuit).has_unit_on(circuit.goal), is_neuron);
  }
}

// Of x or y, x and y, and the negations of x and of y, always two hold. Each pair of neurons thus
// adds 2 to the sum, although the whole neuron has too many inputs for a table.
TEST(AutoEncoding, BoundsASumByItsGroups) {
  constexpr int kPairs = 10;
  Builder builder({});
  const std::vector<Lit> in = add_inputs(builder, 2 * kPairs);
  std::vector<Term> terms;
  for (int x = 0; x < 2 * kPairs; x += 2) {
    for (const Lit lit :
         {builder.any({in[x], in[x + 1]}), builder.all({in[x], in[x + 1]}), ~in[x], ~in[x + 1]}) {
      terms.push_back({lit});
    }
  }
  builder.circuit().goal = as_neuron(builder, builder.at_least(terms, 2 * kPairs + 1));
  const Circuit circuit = std::move(builder).finish();
  EXPECT_TRUE(Definitions(circuit).has_unit_on(circuit.goal));
}

}  // namespace
}  // namespace bnn::test
