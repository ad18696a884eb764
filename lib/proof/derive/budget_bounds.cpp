#include "lib/proof/derive/budget_bounds.hpp"

#include <algorithm>

#include "lib/circuit/sums.hpp"
#include "lib/query/region.hpp"

namespace bnn::proof {

BudgetBounds::BudgetBounds(Prover& prover, const Images& images, const Query& query)
    : prover_(prover), images_(images) {
  const pb::Outline& plain = prover.plain();
  std::unordered_map<std::uint32_t, std::int64_t> costs;
  for (const pb::Term& term : prover.at(plain.budget.value()).terms)
    costs.emplace((~term.literal).code, term.coefficient);
  for (const pb::Outline::Gate& gate : plain.gates) {
    if (!gate.step) gates_.emplace(gate.out.variable(), gate.id);
  }
  std::vector<std::int64_t> cheapest;
  for (int index = 0; index < plain.inputs.size(); ++index) {
    add_input(index, origin_of(query, index), reach_of(query, index).low);
    Input& input = inputs_.back();
    for (const Lit step : {input.up, input.down}) {
      const std::int64_t cost = step == kFalse ? 0 : costs.at(step.code());
      if (cost != 0 && (input.cost == 0 || cost < input.cost)) input.cost = cost;
    }
    if (input.cost != 0) cheapest.push_back(input.cost);
  }
  std::sort(cheapest.begin(), cheapest.end());
  for (std::int64_t left = query.budget.value(); most_changes_ < std::ssize(cheapest);) {
    next_cost_ = cheapest[most_changes_];
    if ((left -= next_cost_) < 0) break;
    ++most_changes_;
  }
}

void BudgetBounds::add_input(int index, InputValue origin, InputValue low) {
  const pb::Outline::Input& plain = prover_.plain().inputs[index][0];
  Input& input = inputs_.emplace_back();
  const auto above = plain.reaches.upper_bound(origin);
  if (above != plain.reaches.end()) input.up = lit_of(above->second);
  if (above != plain.reaches.begin()) input.down = ~lit_of(std::prev(above)->second);
  const auto add = [&](pb::Literal literal, Variable variable) {
    variables_.emplace(images_.of(lit_of(literal)).var().number, variable);
  };
  if (plain.bits.empty()) {
    for (const auto& [value, reached] : plain.reaches) add(reached, {index, value <= origin});
    return;
  }
  // Any one way to spell the origin will do.
  const Lit step = input.up != kFalse ? input.up : input.down;
  std::vector<pb::Term> bits = prover_.at(gates_.at(step.var().number)).terms;
  std::erase_if(bits, [&](const pb::Term& term) { return term.literal.negated(); });
  std::ranges::stable_sort(bits, std::greater(), &pb::Term::coefficient);
  std::int64_t rest = origin - low;
  for (const auto& [weight, bit] : bits) {
    add(bit, {index, weight <= rest, weight});
    if (weight <= rest) rest -= weight;
  }
}

// The budget, weakened to the cheapest change of each input, and divided by the first cost that it
// cannot pay.
void BudgetBounds::count_changes() {
  Combination sum;
  sum.add(prover_.plain().budget.value());
  std::unordered_map<std::uint32_t, std::int64_t> kept;
  for (Input& input : inputs_) {
    if (input.cost == 0) continue;
    const std::int64_t cost = std::min(input.cost, next_cost_);
    for (const Lit step : {input.up, input.down}) kept.emplace((~step).code(), cost);
    input.changes = images_.of(input.up != kFalse ? input.up : input.down);
    if (input.up != kFalse && input.down != kFalse) {
      input.changes = prover_.new_variable();
      sum.add(prover_.define(input.changes, {{Term{input.up}, Term{input.down}}}, 1), cost);
    } else {
      sum.add(prover_.rup({~input.changes, input.up, input.down}), cost);
    }
  }
  for (const auto& [coefficient, literal] : prover_.at(prover_.plain().budget.value()).terms)
    sum.add_axiom(~lit_of(literal), coefficient - kept[literal.code]);
  few_changes_ = prover_.pol(sum.divide(next_cost_));
}

Id BudgetBounds::shows_change(Lit lit, int input) {
  const auto [entry, is_new] = change_clauses_.try_emplace(lit.code());
  if (is_new) entry->second = prover_.rup({~lit, inputs_[input].changes});
  return entry->second;
}

// Unless the input changes, its bits add up to at most, or at least, the origin.
Id BudgetBounds::bound_sum(int input, bool rises) {
  const auto [entry, is_new] = inputs_[input].sum_bounds.try_emplace(rises);
  if (!is_new) return entry->second;
  const Lit step = rises ? inputs_[input].up : inputs_[input].down;
  const Id stays = gates_.at(step.var().number) + (rises ? 1 : 0);
  Combination sum = images_.substituted(stays);
  sum.add(shows_change(images_.of(step), input), prover_.at(stays).degree);
  return entry->second = prover_.pol(sum);
}

// Each input gains at most so much if it changes, and the count of changes caps the gains.
bool BudgetBounds::refute(Id id, Lit condition) {
  LinearSum sum;
  sum.assign_terms(images_.terms_of(id, condition));
  std::map<int, std::int64_t> gain_of;
  std::int64_t reach = 0;
  for (const auto& [lit, weight] : sum.terms) {
    const auto found = variables_.find(lit.var().number);
    if (found == variables_.end()) return false;
    (found->second.holds_at_origin != lit.negated() ? reach : gain_of[found->second.input]) +=
        weight;
  }
  if (most_changes_ >= std::ssize(gain_of)) return false;
  std::vector<std::int64_t> gains;
  gains.reserve(gain_of.size());
  for (const auto& entry : gain_of) gains.push_back(entry.second);
  const std::int64_t largest = sum_of_largest(gains, most_changes_);
  const std::int64_t next = sum_of_largest(gains, most_changes_ + 1) - largest;
  if (reach + largest >= sum.reduced(prover_.at(id).degree)) return false;

  if (!few_changes_) count_changes();
  Combination bound = images_.substituted(id);
  for (const auto& [lit, weight] : sum.terms) {
    const Variable& variable = variables_.at(lit.var().number);
    if (variable.bit_weight == 0 && variable.holds_at_origin == lit.negated())
      bound.add(shows_change(lit, variable.input), weight * sum.divisor);
    if (variable.bit_weight != 0 && gain_of.erase(variable.input) != 0) {
      bound.add(bound_sum(variable.input, !lit.negated()),
                weight * sum.divisor / variable.bit_weight);
    }
  }
  return prover_.refute_by(bound.add(*few_changes_, next * sum.divisor), condition,
                           prover_.last_id());
}

}  // namespace bnn::proof
