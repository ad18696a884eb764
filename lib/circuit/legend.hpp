// What a circuit's variables mean, and the way back from an assignment to input values.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "lib/base/fingerprint.hpp"
#include "lib/base/types.hpp"
#include "lib/circuit/literal.hpp"
#include "lib/circuit/logit_windows.hpp"
#include "lib/circuit/reason.hpp"

namespace bnn {

// Truth values by variable number. A solver's model may leave some open.
class Assignment {
 public:
  void set(Lit lit) {
    const auto number = static_cast<std::size_t>(lit.var().number);
    if (number >= values_.size()) values_.resize(number + 1);
    values_[number] = lit.negated() ? -1 : 1;
  }
  std::optional<bool> value(Lit lit) const {
    const auto number = static_cast<std::size_t>(lit.var().number);
    if (number >= values_.size() || values_[number] == 0) return std::nullopt;
    return (values_[number] > 0) != lit.negated();
  }
  bool holds(Lit lit) const { return value(lit).value_or(false); }
  bool is_empty() const { return values_.size() == 1; }

 private:
  std::vector<std::int8_t> values_ = {1};
};

// The order encoding: variable i holds when value >= values[i], and implies the one before. The
// states are the cells between the thresholds.
struct Thresholds {
  std::vector<InputValue> values;
  bool operator==(const Thresholds&) const = default;
};

// The binary encoding: value = range.low + the weights of the variables that hold. The states are
// the single values.
struct BitWeights {
  std::vector<std::int64_t> values;
  bool operator==(const BitWeights&) const = default;
};

// One input that can change, as free variables. Or, with a negative `input`, whether the binary
// weight ~input flips, which costs nothing.
struct Choice {
  int side = 0;  // 1 for the second point of a pair
  int input = 0;
  Interval range;
  InputValue origin = 0;  // the unchanged value; a cell stands for its value nearest to this
  std::vector<Var> variables;
  std::variant<Thresholds, BitWeights> coding;

  static Choice of_flip(std::int32_t weight) {
    return {0, ~weight, {0, 1}, 0, {}, Thresholds{{1}}};
  }
  bool is_flip() const { return input < 0; }
  bool is_binary() const { return std::holds_alternative<BitWeights>(coding); }
  const std::vector<InputValue>& thresholds() const { return std::get<Thresholds>(coding).values; }
  const std::vector<std::int64_t>& bit_weights() const {
    return std::get<BitWeights>(coding).values;
  }
  // From the origin to the nearest value of the state's cell.
  std::int64_t change_to(std::int64_t state) const { return cell(state).nearest(origin) - origin; }
  std::int64_t state_count() const;
  Interval cell(std::int64_t state) const;
  std::int64_t state_of(InputValue value) const;
  // Bit i of a state: whether variables[i] holds in it.
  bool holds(std::int64_t state, int variable) const;
  // The state that an assignment picks; open variables stay as in the origin's state.
  std::int64_t state_in(const Assignment& assignment) const;
};

// A knife edge in reach: while `may` holds and `must` does not, the free variable decides.
struct Edge {
  std::string neuron;
  Var variable;
  Lit may, must;
  Fingerprint identity;  // of the arithmetic that it rounds; a map does not store it
};

// The literal that tells whether a neuron's sum has reached one of its steps.
struct NeuronLabel {
  int copy = 0;  // which image, point of a pair, or model
  int layer = 0;
  int neuron = 0;
  int step = 0;
  Lit lit;
};

// The literal that tells whether logit `winner` beats logit `loser`.
struct OutputLabel {
  int copy = 0;
  ClassIndex winner, loser;
  bool strict = false;
  Lit lit;
};

struct Legend {
  std::vector<Choice> choices;
  std::vector<Edge> edges;
  std::vector<NeuronLabel> neurons;
  std::vector<OutputLabel> outputs;
  LogitWindows windows;  // only a proof needs them, so a map has none
  // Why an unsatisfiable circuit proves nothing about the query.
  std::optional<Reason> gap;
  // A knife edge in reach, which makes the circuit hold more, or with a gap less, than one reading.
  std::string knife_edge;

  std::vector<Var> input_variables() const;
  // Those, and the edges'.
  std::vector<Var> free_variables() const;
};

// Calls visit(a, b) for each clause "a or b" that keeps an order-encoded choice in a state.
template <typename Visit>
void for_each_order_clause(const Legend& legend, Visit visit) {
  for (const Choice& choice : legend.choices) {
    if (choice.is_binary()) continue;
    for (std::size_t i = 1; i < choice.variables.size(); ++i) {
      visit(~Lit(choice.variables[i]), Lit(choice.variables[i - 1]));
    }
  }
}

}  // namespace bnn
