// Builds a circuit. Gates fold to constants or literals as they are asked for, and a gate that
// says the same as an earlier one is that one.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "lib/circuit/circuit.hpp"
#include "lib/circuit/linear_sum.hpp"
#include "lib/circuit/sums.hpp"
#include "lib/circuit/truth.hpp"

namespace bnn {

class Builder {
 public:
  struct Options {
    bool fold_sums = true;
    bool merge_sums = true;  // costs a pass over every neuron's weights
  };

  explicit Builder(Options options) : options_(options) {}

  Circuit& circuit() { return circuit_; }
  Circuit finish() &&;

  // Gives the choice its variables, one for each threshold or bit.
  Value add_choice(Choice choice);
  // Holds when `must` does, and at will when only `may` does. Equal arithmetic on equal values
  // rounds alike, so edges with one `identity` share their variable.
  Lit add_edge(std::string neuron, Truth truth, Fingerprint identity);
  // Later edges share no variable with those so far.
  void forget_edges() { edges_.clear(); }
  // A variable that equals the literal, where that is a constant and folding is off.
  Lit unfolded(Lit lit);

  // From here on, gates need only be right while at most so many choices leave their origins.
  void assume_changes(std::optional<std::int64_t> most) { most_changes_ = most; }

  Lit at_least(std::vector<Term> terms, std::int64_t bound);
  Lit at_least(const Value& value, std::int64_t bound);
  std::vector<Lit> at_least(const Value& value, std::span<const std::int64_t> bounds);
  Lit at_least(Sums& sums, int row, std::int64_t bound);
  Lit all(const std::vector<Lit>& lits);
  Lit any(const std::vector<Lit>& lits);
  Lit xor_gate(Lit a, Lit b) { return any({all({a, ~b}), all({~a, b})}); }
  Truth at_least_of(const std::vector<Truth>& parts, std::int64_t count);
  Truth all_of(const std::vector<Truth>& parts) { return at_least_of(parts, std::ssize(parts)); }
  Truth any_of(const std::vector<Truth>& parts) { return at_least_of(parts, 1); }

 private:
  struct GatePlace {
    int block, gate;
  };
  // The variable's place in the legend, and its value at the origin.
  struct FreeVariable {
    int choice = -1;
    bool at_origin = false;
  };

  Var new_variable();
  int add_block(std::vector<BlockInput> inputs, std::shared_ptr<const Weights> weights);
  Lit add_gate(int block, int row, std::int64_t bound);
  Lit merged_gate(int block, int row, std::int64_t bound);
  std::optional<Lit> folded(const LinearSum& sum, std::int64_t bound) const;
  std::optional<Interval> reach_within_changes(const LinearSum& sum) const;

  Options options_;
  Circuit circuit_;
  std::vector<FreeVariable> free_variables_;
  std::optional<std::int64_t> most_changes_;
  std::unordered_multimap<std::uint64_t, GatePlace> gates_by_hash_;
  std::map<std::tuple<Lit, Lit, Fingerprint>, Lit> edges_;
  LinearSum asked_, known_;
};

}  // namespace bnn
