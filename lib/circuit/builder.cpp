#include "lib/circuit/builder.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "lib/base/control.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

// A gate and its negation get one form: the one whose first literal is positive.
struct NormalGate {
  std::int64_t bound;
  bool negated;
};

NormalGate normalize(LinearSum& sum, std::int64_t bound) {
  bound = sum.saturate(bound);
  if (sum.terms.empty() || !sum.terms.front().lit.negated()) return {bound, false};
  for (Term& term : sum.terms) term.lit = ~term.lit;
  return {sum.total - bound + 1, true};
}

std::uint64_t gate_hash(const LinearSum& sum, std::int64_t bound) {
  constexpr std::uint64_t kOddMixer = 0x9e3779b97f4a7c15;
  auto hash = static_cast<std::uint64_t>(bound);
  for (const Term& term : sum.terms) {
    const std::uint64_t mixed = (term.lit.code() + (term.weight << 32)) * kOddMixer;
    hash += mixed ^ (mixed >> 29);
  }
  return hash;
}

std::vector<BlockInput> weightless_inputs(const LinearSum& sum) {
  std::vector<BlockInput> inputs;
  inputs.reserve(sum.terms.size());
  for (const Term& term : sum.terms) inputs.push_back({term.lit, 0, term.weight});
  return inputs;
}

std::vector<Term> unit_terms(const std::vector<Lit>& lits) {
  std::vector<Term> terms;
  terms.reserve(lits.size());
  for (const Lit lit : lits) terms.push_back({lit, 1});
  return terms;
}

}  // namespace

Circuit Builder::finish() && {
  std::erase_if(circuit_.blocks, [](const Block& block) { return block.gates.empty(); });
  const auto by_row = [](const Gate& a, const Gate& b) { return a.row < b.row; };
  for (Block& block : circuit_.blocks) {
    if (std::is_sorted(block.gates.begin(), block.gates.end(), by_row)) continue;
    std::stable_sort(block.gates.begin(), block.gates.end(), by_row);
  }
  return std::move(circuit_);
}

Var Builder::new_variable() {
  if (circuit_.variable_count == kMostVariables) {
    fail("the query needs over {} gates; narrow it with a smaller epsilon or a mask",
         kMostVariables);
  }
  if (circuit_.variable_count % 256 == 0) throw_if_stopped();
  return Var{++circuit_.variable_count};
}

Value Builder::add_choice(Choice choice) {
  Value value{choice.range.low, {}, choice.range, !choice.is_binary()};
  const auto count = (choice.is_binary() ? choice.bit_weights() : choice.thresholds()).size();
  if (count == 0) return value;
  const std::int64_t unchanged = choice.state_of(choice.origin);
  for (int i = 0; i < count; ++i) {
    const Var var = choice.variables.emplace_back(new_variable());
    value.terms.push_back(
        {Lit(var), choice.is_binary() ? choice.bit_weights()[i] : choice.cell(i).size()});
    free_variables_.resize(var.number + 1);
    free_variables_.back() = {static_cast<int>(circuit_.legend.choices.size()),
                              choice.holds(unchanged, i)};
  }
  circuit_.legend.choices.push_back(std::move(choice));
  return value;
}

Lit Builder::add_edge(std::string neuron, Truth truth, Fingerprint identity) {
  const auto [must, may] = truth;
  if (truth.is_sharp()) return must;
  const auto [entry, is_new] = edges_.try_emplace({must, may, identity});
  if (!is_new) return entry->second;
  const Var variable = new_variable();
  circuit_.legend.edges.push_back({std::move(neuron), variable, may, must, identity});
  return entry->second = at_least({{must, 2}, {may, 1}, {Lit(variable), 1}}, 2);
}

Truth Builder::at_least_of(const std::vector<Truth>& parts, std::int64_t count) {
  std::vector<Term> musts, mays;
  for (const Truth& part : parts) {
    musts.push_back({part.must, 1});
    mays.push_back({part.may, 1});
  }
  if (musts == mays) return Truth::of(at_least(std::move(musts), count));
  const Lit must = at_least(std::move(musts), count);
  return {must, at_least(std::move(mays), count)};
}

Lit Builder::unfolded(Lit lit) {
  if (options_.fold_sums || !lit.is_constant()) return lit;
  return add_gate(add_block({}, nullptr), 0, lit == kTrue ? 0 : 1);
}

int Builder::add_block(std::vector<BlockInput> inputs, std::shared_ptr<const Weights> weights) {
  const auto by_variable = [](const BlockInput& a, const BlockInput& b) {
    return a.lit.var() < b.lit.var();
  };
  if (!std::is_sorted(inputs.begin(), inputs.end(), by_variable)) {
    std::stable_sort(inputs.begin(), inputs.end(), by_variable);
  }
  circuit_.blocks.push_back({std::move(inputs), std::move(weights), {}});
  return static_cast<int>(circuit_.blocks.size()) - 1;
}

Lit Builder::add_gate(int block, int row, std::int64_t bound) {
  const Var out = new_variable();
  circuit_.blocks[block].gates.push_back({out, row, bound});
  return Lit(out);
}

std::optional<Interval> Builder::reach_within_changes(const LinearSum& sum) const {
  if (!most_changes_ || *most_changes_ >= std::ssize(sum.terms)) return std::nullopt;
  std::vector<std::int64_t> gains, losses;
  std::int64_t at_origin = 0;
  int choice = -1;
  for (const Term& term : sum.terms) {
    if (term.lit.var().number >= free_variables_.size()) return std::nullopt;
    const FreeVariable variable = free_variables_[term.lit.var().number];
    if (variable.choice < 0) return std::nullopt;
    if (variable.choice != choice) {
      choice = variable.choice;
      gains.push_back(0);
      losses.push_back(0);
    }
    const bool holds = variable.at_origin != term.lit.negated();
    (holds ? losses : gains).back() += term.weight;
    if (holds) at_origin += term.weight;
  }
  return Interval{at_origin - sum_of_largest(losses, *most_changes_),
                  at_origin + sum_of_largest(gains, *most_changes_)};
}

std::optional<Lit> Builder::folded(const LinearSum& sum, std::int64_t bound) const {
  const Interval reach = reach_within_changes(sum).value_or(Interval{0, sum.total});
  if (bound <= reach.low || bound > reach.high) return Lit::constant(bound <= reach.low);
  for (const Term& term : sum.terms) {
    if (term.weight >= bound && sum.total - term.weight < bound) return term.lit;
  }
  return std::nullopt;
}

Lit Builder::merged_gate(int block, int row, std::int64_t bound) {
  throw_if_stopped();
  asked_.assign_row(circuit_.blocks[block], row);
  const NormalGate asked = normalize(asked_, asked_.reduced(bound));
  if (const auto lit = folded(asked_, asked.bound)) return *lit ^ asked.negated;

  const std::uint64_t hash = gate_hash(asked_, asked.bound);
  for (auto [match, end] = gates_by_hash_.equal_range(hash); match != end; ++match) {
    const Block& home = circuit_.blocks[match->second.block];
    const Gate& gate = home.gates[match->second.gate];
    known_.assign_row(home, gate.row);
    const NormalGate known = normalize(known_, known_.reduced(gate.bound));
    if (known.bound == asked.bound && known_.terms == asked_.terms) {
      return Lit(gate.out) ^ (known.negated != asked.negated);
    }
  }
  gates_by_hash_.emplace(hash,
                         GatePlace{block, static_cast<int>(circuit_.blocks[block].gates.size())});
  return add_gate(block, row, bound);
}

Lit Builder::at_least(std::vector<Term> terms, std::int64_t bound) {
  LinearSum sum;
  sum.assign_terms(std::move(terms));
  bound = sum.saturate(sum.reduced(bound));
  const Lit lit = merged_gate(add_block(weightless_inputs(sum), nullptr), 0, bound);
  if (circuit_.blocks.back().gates.empty()) circuit_.blocks.pop_back();
  return lit;
}

Lit Builder::at_least(const Value& value, std::int64_t bound) {
  return at_least(value, std::span(&bound, 1)).front();
}

std::vector<Lit> Builder::at_least(const Value& value, std::span<const std::int64_t> bounds) {
  std::vector<std::int64_t> thresholds;
  LinearSum sum;
  std::optional<int> block;
  std::vector<Lit> lits;
  for (const std::int64_t bound : bounds) {
    if (bound <= value.range.low || bound > value.range.high) {
      lits.push_back(Lit::constant(bound <= value.range.low));
    } else if (value.order_encoded) {
      for (auto i = thresholds.size(); i < value.terms.size(); ++i) {
        thresholds.push_back((i == 0 ? value.base : thresholds.back()) + value.terms[i].weight);
      }
      const auto next = std::lower_bound(thresholds.begin(), thresholds.end(), bound);
      invariant(next != thresholds.end());
      lits.push_back(value.terms[next - thresholds.begin()].lit);
    } else {
      if (!block) {
        sum.assign_terms(value.terms);
        block = add_block(weightless_inputs(sum), nullptr);
      }
      lits.push_back(merged_gate(*block, 0, sum.reduced(bound - value.base)));
    }
  }
  return lits;
}

Lit Builder::at_least(Sums& sums, int row, std::int64_t bound) {
  const Interval range = sums.range(row);
  if (options_.fold_sums && (bound <= range.low || bound > range.high)) {
    return Lit::constant(bound <= range.low);
  }
  if (!sums.block) sums.block = add_block(sums.block_inputs(), sums.weights());
  bound = std::clamp(bound, range.low, range.high + 1);
  bound -= sums.base(row);
  const bool merge = options_.fold_sums && options_.merge_sums;
  return merge ? merged_gate(*sums.block, row, bound) : add_gate(*sums.block, row, bound);
}

Lit Builder::all(const std::vector<Lit>& lits) {
  return at_least(unit_terms(lits), std::ssize(lits));
}

Lit Builder::any(const std::vector<Lit>& lits) { return at_least(unit_terms(lits), 1); }

}  // namespace bnn
