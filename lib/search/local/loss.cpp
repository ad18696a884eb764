// A sum that falls short of its threshold has the gap as its loss, measured against the length
// of its weights. A gate that needs k more of its inputs (AND, OR, "enough images") has the sum of
// their k smallest losses. For robustness that is the lead over the second class, and the same
// rule serves every other property.
#include "lib/search/local/loss.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace bnn::search {

Loss::Loss(const Wiring& wiring)
    : wiring_(wiring),
      constraints_(wiring.circuit.requirements()),
      aim_(wiring.circuit.goal),
      memos_(wiring.places.size()) {
  std::erase(constraints_, aim_);
}

float Loss::worth_of(Var var) {
  float& worth = memos_[var.number].worth;
  if (worth != 0) return worth;
  const Wiring::Place place = wiring_.places[var.number];
  if (place.block < 0) return worth = 1;
  const Block& block = wiring_.circuit.blocks[place.block];
  double squares = 0;
  bool counts = !block.weights;
  for (const BlockInput& input : block.inputs) {
    const auto weight = static_cast<double>(block.weight(block.gates[place.gate].row, input));
    squares += weight * weight;
    counts = counts && weight == 1;
  }
  return worth = counts ? -1 : static_cast<float>(1 / std::sqrt(std::max(squares, 1.0)));
}

std::int64_t Loss::missing(const Tracker& tracker, Lit lit) const {
  const Wiring::Place place = wiring_.places[lit.var().number];
  if (place.block < 0) return 1;
  const Gate& gate = wiring_.circuit.blocks[place.block].gates[place.gate];
  const std::int64_t sum = tracker.sum(place.block, gate.row);
  return lit.negated() ? sum - gate.bound + 1 : gate.bound - sum;
}

// Leaves on the stack the inputs that are easiest to turn, as many as the gate lacks. Gives where
// they start.
std::size_t Loss::push_cheapest_inputs(const Tracker& tracker, Lit lit) {
  const std::size_t start = stack_.size();
  const Block& block = wiring_.circuit.blocks[wiring_.places[lit.var().number].block];
  for (const BlockInput& input : block.inputs) {
    const Lit wanted = input.lit ^ lit.negated();
    if (tracker.holds(wanted)) continue;
    const float loss = of(tracker, wanted);
    stack_.emplace_back(loss, wanted);
  }
  effort_ += std::ssize(block.inputs) + 4 * static_cast<Effort>(stack_.size() - start);
  const std::size_t end = start + missing(tracker, lit);
  if (end == start + 1 && end < stack_.size()) {
    stack_[start] = *std::min_element(stack_.begin() + start, stack_.end());
  } else if (end < stack_.size()) {
    std::partial_sort(stack_.begin() + start, stack_.begin() + end, stack_.end());
  }
  stack_.resize(std::min(end, stack_.size()));
  return start;
}

float Loss::of(const Tracker& tracker, Lit lit) {
  const float worth = worth_of(lit.var());
  if (worth > 0) return worth * static_cast<float>(missing(tracker, lit));
  Memo& memo = memos_[lit.var().number];
  if (memo.stamp == stamp_) return memo.loss;
  constexpr int kDeepest = 256;  // a budget can be a chain of gates as long as the range
  if (depth_ == kDeepest) return 1;
  ++depth_;
  const std::size_t start = push_cheapest_inputs(tracker, lit);
  --depth_;
  float total = start == stack_.size() ? 1 : 0;
  for (std::size_t i = start; i < stack_.size(); ++i) total += stack_[i].first;
  stack_.resize(start);
  memo.stamp = stamp_;
  return memo.loss = total;
}

float Loss::measure(const Tracker& tracker) {
  ++stamp_;
  float total = tracker.holds(wiring_.circuit.goal) ? 0 : of(tracker, aim_);
  for (const Lit constraint : constraints_) {
    if (!tracker.holds(constraint)) total += kBroken * (1 + of(tracker, constraint));
  }
  effort_ += std::ssize(constraints_);
  return total;
}

std::vector<MeanField::Wish> Loss::wishes(const Tracker& tracker) {
  ++stamp_;
  std::vector<Lit> open = constraints_;
  open.push_back(aim_);
  std::set<Lit> seen;
  std::vector<MeanField::Wish> all;
  while (!open.empty()) {
    const Lit lit = open.back();
    open.pop_back();
    if (tracker.holds(lit) || !seen.insert(lit).second) continue;
    if (const float worth = worth_of(lit.var()); worth > 0) {
      all.push_back({lit, worth});
      continue;
    }
    push_cheapest_inputs(tracker, lit);
    for (const Ranked& input : stack_) open.push_back(input.second);
    stack_.clear();
  }
  return all;
}

std::vector<Lit> Loss::alternatives(const Tracker& tracker) {
  ++stamp_;
  const Lit goal = wiring_.circuit.goal;
  if (tracker.holds(goal) || worth_of(goal.var()) > 0) return {goal};
  std::vector<Ranked> ranked;
  const Block& block = wiring_.circuit.blocks[wiring_.places[goal.var().number].block];
  for (const BlockInput& input : block.inputs) {
    const Lit wanted = input.lit ^ goal.negated();
    if (tracker.holds(wanted)) return {goal};
    ranked.emplace_back(of(tracker, wanted), wanted);
  }
  if (missing(tracker, goal) != 1 || ranked.empty()) return {goal};
  std::sort(ranked.begin(), ranked.end());
  std::vector<Lit> lits;
  lits.reserve(ranked.size());
  for (const Ranked& entry : ranked) lits.push_back(entry.second);
  return lits;
}

}  // namespace bnn::search
