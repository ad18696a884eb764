// Branching with look-ahead (Heule and van Maaren 2009), on slacks. Gains from the requirements
// pick a few variables, and propagating both of their values picks one of those. They are mostly
// the open neurons of the narrowest layer, so inputs come into play only once a pattern of neurons
// reaches the goal, and the first layer's linear program refuses patterns that no input has.
#include "lib/search/cut/tree.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "lib/base/control.hpp"
#include "lib/base/error.hpp"
#include "lib/circuit/layers.hpp"

namespace bnn::search {
namespace {

// These were tuned on images that tests/bench/cut_bench.py does not use.
constexpr int kLookAhead = 3;
// Failing a gate that was only branched on counts for less than failing the goal.
constexpr float kDecisionStake = 0.05F;
// Gains should fade before they pass a narrow first layer, and otherwise reach the inputs.
constexpr float kFadingBeforeCut = 0.8F, kFadingToInputs = 0.25F;

// The goal and the gates that it reads.
std::vector<float> stakes_of(const Circuit& circuit, const SlackTables& tables) {
  std::vector<float> stakes(tables.lanes, kDecisionStake);
  const int goal = tables.lane_of(circuit.goal);
  if (goal < 0 || tables.row_at[goal / 2] == SlackTables::kNoRow) return stakes;
  stakes[goal] = 1;
  for (const auto& operand : tables.operands[tables.row_at[goal / 2]])
    stakes[operand.lane ^ (goal % 2)] = 1;
  return stakes;
}

}  // namespace

CutProblem::CutProblem(const Circuit& of, std::optional<Weighing> counting)
    : circuit(of),
      weighing(counting),
      rows(gate_rows(of)),
      first_layer(of, rows),
      tables(of, rows, first_layer.reads_raw_values),
      stakes(stakes_of(of, tables)) {
  invariant(!counting || (of.projected && of.legend.edges.empty()));
}

Tree::Tree(const CutProblem& problem, Node root)
    : problem_(problem),
      tables_(problem.tables),
      reach_(problem.first_layer, tables_, spent_),
      gains_{problem.stakes, problem.first_layer.rows.empty() ? kFadingToInputs : kFadingBeforeCut,
             Aligned<float>(tables_.lanes)} {
  nodes_.push_back(std::move(root));
}

Tree::Tree(const CutProblem& problem, RefutationLog* log)
    : Tree(problem,
           Node{problem.tables.start, std::vector<float>(problem.first_layer.rows.size())}) {
  log_ = log;
  const auto holds = [&](Lit unit) { return tables_.assume(top().state, unit, queue_, spent_); };
  if (!std::all_of(tables_.units.begin(), tables_.units.end(), holds)) close();
}

std::optional<Assignment> Tree::advance(Effort effort) {
  constexpr Effort kBetweenLooks = kMillisecond / 8;
  Effort next_look = spent_;
  for (const Effort end = spent_ + effort; open_ > 0 && spent_ < end;) {
    if (spent_ >= next_look) {
      throw_if_stopped();
      next_look = spent_ + kBetweenLooks;
    }
    if (std::optional<Assignment> witness = expand()) return witness;
  }
  return std::nullopt;
}

std::unique_ptr<Tree> Tree::split() {
  if (open_ < 2) return nullptr;
  Node root = std::move(nodes_.front());
  nodes_.erase(nodes_.begin());
  --open_;
  root.decisions = 0;
  return std::unique_ptr<Tree>(new Tree(problem_, std::move(root)));
}

double Tree::share_left() const {
  double share = 0;
  for (std::size_t i = 0; i < open_; ++i) share += nodes_[i].share;
  return share;
}

std::size_t Tree::bytes() const {
  return nodes_.size() * (4 * std::size_t{1} * tables_.lanes +
                          4 * problem_.first_layer.rows.size() + tables_.first_code / 2);
}

std::optional<Assignment> Tree::expand() {
  decisions_.resize(top().decisions);
  spent_ += 100;
  if (is_refuted()) return std::nullopt;
  for (const Lit split : problem_.circuit.splits) {
    if (tables_.value(top().state, split)) continue;
    branch_on(split);
    return std::nullopt;
  }
  rank_variables(tables_, top().state, kLookAhead, gains_, spent_);
  const bool is_leaf = gains_.best.empty();
  if (!problem_.weighing) {
    if (is_leaf || (!gains_.is_deep && !std::exchange(top().was_rounded, true)))
      return find_inputs(is_leaf);
  } else if (is_leaf || !gains_.is_deep) {
    const auto below =
        count_below(problem_.circuit, tables_, top().state, *problem_.weighing, spent_);
    invariant(below || !is_leaf);
    if (below) {
      count_ += *below;
      close();
      return std::nullopt;
    }
  }
  look_ahead();
  return std::nullopt;
}

bool Tree::is_refuted() {
  const auto allow = [&](const Nogoods& nogoods) {
    return nogoods.propagate(tables_, top().state, queue_, spent_);
  };
  if (!allow(problem_.nogoods) || !allow(new_nogoods_) ||
      tables_.has_exact_conflict(top().state, spent_)) {
    close();
    return true;
  }
  if (problem_.first_layer.rows.empty()) return false;
  reach_.look(top().state);
  if (const Reach::Refutation refusal = reach_.refute(top().multipliers))
    return remember_refusal() || is_refuted_by(refusal);
  reach_.measure_strains(top().state, gains_.strains);
  return false;
}

bool Tree::is_refuted_by(const Reach::Refutation& refutation) {
  if (!refutation) return false;
  if (log_ != nullptr) log_->combine(*refutation);
  close();
  return true;
}

// False if it has no short form. Otherwise that closes the node.
bool Tree::remember_refusal() {
  if (problem_.nogoods.size() + new_nogoods_.size() >= Nogoods::kMost) return false;
  const Reach::Refutation general = reach_.generalize(top().multipliers, Nogoods::kLongest);
  if (!general) return false;
  std::vector<Lit> lits;
  std::vector<std::int32_t> lanes;
  for (const Term& term : *general) lanes.push_back(tables_.lane_of(lits.emplace_back(term.lit)));
  std::ranges::sort(lanes);
  new_nogoods_.add(lanes);
  if (log_ != nullptr) {
    log_->combine(*general);
    log_->remember(lits);
  }
  close();
  return true;
}

void Tree::close() {
  if (log_ != nullptr) log_->refute(decisions_);
  --open_;
}

// False if a value fails at once. The node then takes the other, or is closed.
bool Tree::try_both(Lit lit) {
  std::array<bool, 2> holds{};
  for (const int side : {0, 1}) {
    tried_[side] = top().state;
    holds[side] = tables_.assume(tried_[side], lit ^ (side == 1), queue_, spent_);
  }
  spent_ += 60 + tables_.lanes / 4;
  if (holds[0] && holds[1]) return true;
  if (log_ != nullptr) {
    decisions_.push_back(lit ^ holds[0]);
    log_->refute(decisions_);
    decisions_.pop_back();
  }
  if (holds[0] || holds[1]) {
    std::swap(top().state, tried_[holds[0] ? 0 : 1]);
  } else {
    close();
  }
  return false;
}

void Tree::look_ahead() {
  float best = -1;
  Lit first;
  for (const Gains::Candidate& candidate : gains_.best) {
    const Lit lit = tables_.lit_at(candidate.lane);
    if (!try_both(lit)) return;
    const float if_true =
        worth_lost(top().state, tried_[0], gains_) + gains_.strains[candidate.lane];
    const float if_false =
        worth_lost(top().state, tried_[1], gains_) + gains_.strains[candidate.lane + 1];
    if (Gains::score(if_true, if_false) <= best) continue;
    best = Gains::score(if_true, if_false);
    // Witnesses are likelier on the side that loses less.
    first = lit ^ (if_false < if_true);
    if (first != lit) std::swap(tried_[0], tried_[1]);
    std::swap(tried_, chosen_);
  }
  branch(first);
}

void Tree::branch_on(Lit lit) {
  if (!try_both(lit)) return;
  std::swap(tried_, chosen_);
  branch(lit);
}

// `chosen_` holds both branches.
void Tree::branch(Lit lit) {
  if (open_ == nodes_.size()) nodes_.emplace_back();
  Node &second = nodes_[open_ - 1], &first = nodes_[open_];
  ++open_;
  std::swap(first.state, chosen_[0]);
  std::swap(second.state, chosen_[1]);
  first.multipliers = second.multipliers;
  first.decisions = second.decisions + 1;
  first.share = second.share /= 2;
  first.was_rounded = second.was_rounded;
  decisions_.push_back(lit);
}

// The inputs for a pattern that reaches the goal. At the last chance no gate with a slack is left
// to justify, so without a witness the node is closed or branches on a raw input.
std::optional<Assignment> Tree::find_inputs(bool is_last_chance) {
  const Legend& legend = problem_.circuit.legend;
  if (problem_.first_layer.rows.empty()) {
    if (!is_last_chance) return std::nullopt;
    std::optional<Assignment> witness = witness_at(top().state, {});
    invariant(witness.has_value());
    return witness;
  }
  // First clear of the knife edges, where a witness is one in every reading.
  Slacks& sharp = tried_[0] = top().state;
  bool is_possible = true;
  for (std::size_t i = 0; i < legend.edges.size() && is_possible; ++i) {
    const std::optional<bool> holds = tables_.value(sharp, tables_.edge_values[i]);
    const Lit beyond = holds == true ? legend.edges[i].must : ~legend.edges[i].may;
    if (holds && beyond != kFalse) is_possible = tables_.assume(sharp, beyond, queue_, spent_);
  }
  const auto rounded = [&](const Slacks& state) {
    const auto states = reach_.round_point();
    return states ? witness_at(state, *states) : std::nullopt;
  };
  for (const Slacks* state : {&sharp, &top().state}) {
    if (state == &sharp && (!is_possible || legend.edges.empty())) continue;
    reach_.look(*state);
    reach_.move_inside(top().multipliers);
    if (std::optional<Assignment> witness = rounded(*state)) return witness;
  }
  if (!is_last_chance || is_refuted_by(reach_.refute_by_simplex())) return std::nullopt;
  if (std::optional<Assignment> witness = rounded(top().state)) return witness;
  const std::optional<Lit> input = reach_.open_input(top().state);
  invariant(input.has_value());
  branch_on(*input);
  return std::nullopt;
}

// Open inputs take these states or, without any, stay as near their origins as they can.
std::optional<Assignment> Tree::witness_at(const Slacks& state,
                                           const std::vector<std::int64_t>& states) {
  const Circuit& circuit = problem_.circuit;
  Assignment assignment;
  for (std::size_t index = 0; index < circuit.legend.choices.size(); ++index) {
    const Choice& choice = circuit.legend.choices[index];
    for (const Var var : choice.variables) {
      if (const std::optional<bool> holds = tables_.value(state, Lit(var)))
        assignment.set(Lit(var) ^ !*holds);
    }
    const std::int64_t chosen = states.empty() ? choice.state_in(assignment) : states[index];
    for (int i = 0; i < choice.variables.size(); ++i) {
      const Lit lit(choice.variables[i]);
      if (!assignment.value(lit)) assignment.set(lit ^ !choice.holds(chosen, i));
    }
  }
  for (std::size_t i = 0; i < circuit.legend.edges.size(); ++i) {
    assignment.set(Lit(circuit.legend.edges[i].variable) ^
                   (tables_.value(state, tables_.edge_values[i]) != true));
  }
  evaluate_gates(circuit, assignment);
  spent_ += weight_count(circuit);
  const auto holds = [&](Lit unit) { return assignment.holds(unit); };
  if (!std::all_of(tables_.units.begin(), tables_.units.end(), holds)) return std::nullopt;
  return assignment;
}

}  // namespace bnn::search
