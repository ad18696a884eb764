#include "lib/proof/check/slack_propagator.hpp"

#include <algorithm>
#include <utility>

namespace bnn::pb {
namespace {

// What goes first has mostly come last.
template <typename Item>
void erase_slot(std::vector<Item>& items, SlackPropagator::Slot slot) {
  const auto found = std::find_if(items.rbegin(), items.rend(),
                                  [&](const Item& item) { return item.slot == slot; });
  if (found != items.rend()) items.erase(std::next(found).base());
}

}  // namespace

void SlackPropagator::make_room(Literal literal) {
  if (literal.code < holds_.size()) return;
  holds_.resize((literal.code | 1) + std::size_t{1});
  occurrences_.resize(holds_.size());
}

std::span<const SlackPropagator::Occurrence> SlackPropagator::occurrences(Literal literal) const {
  if (literal.code >= occurrences_.size()) return {};
  return occurrences_[literal.code];
}

SlackPropagator::Slot SlackPropagator::attach(Inequality inequality) {
  while (conflict_ && !levels_.empty()) backtrack(levels_.size() - 1);
  Slack slack{plus(inequality.total(), times(std::max<std::int64_t>(inequality.degree, 0), -1))};
  Attached entry{std::move(inequality)};
  std::vector<Term>& terms = entry.inequality.terms;
  std::int64_t open_weight = 0;
  for (Term& term : terms) {
    make_room(term.literal);
    const bool fails = holds_[term.literal.code ^ 1] != 0;
    if (fails) slack.left -= term.coefficient;
    if (levels_.empty() && (fails || holds_[term.literal.code] != 0)) continue;
    open_weight += term.coefficient;
    entry.second_weight = std::max(entry.second_weight, std::min(slack.alarm, term.coefficient));
    if (term.coefficient > slack.alarm) entry.heaviest = term.literal;
    slack.alarm = std::max(slack.alarm, term.coefficient);
    std::swap(terms[entry.listed++], term);
  }
  if (levels_.empty() && slack.left >= open_weight) entry.listed = 0;

  if (free_slots_.empty()) {
    free_slots_.push_back(static_cast<Slot>(attached_.size()));
    attached_.emplace_back();
    slacks_.emplace_back();
  }
  const Slot slot = free_slots_.back();
  free_slots_.pop_back();
  for (const Term& term : std::span(terms).first(entry.listed))
    occurrences_[term.literal.code].push_back({term.coefficient, slot});
  attached_[slot] = std::move(entry);
  slacks_[slot] = slack;
  if (!levels_.empty()) latecomers_.push_back({slot, levels_.size()});
  examine(slot);
  propagate();
  return slot;
}

void SlackPropagator::detach(Slot slot) {
  const Attached entry = std::exchange(attached_[slot], {});
  for (const Term& term : std::span(entry.inequality.terms).first(entry.listed))
    erase_slot(occurrences_[term.literal.code], slot);
  erase_slot(latecomers_, slot);
  free_slots_.push_back(slot);
}

inline void SlackPropagator::set(Literal literal) {
  if ((holds_[literal.code] | holds_[literal.code ^ 1]) != 0) return;
  holds_[literal.code] = 1;
  trail_.push_back(literal);
}

inline void SlackPropagator::examine(Slot slot) {
  const auto [left, alarm] = slacks_[slot];
  conflict_ = conflict_ || left < 0;
  if (conflict_ || left >= alarm) return;
  const Attached& entry = attached_[slot];
  set(entry.heaviest);
  if (left >= entry.second_weight) return;
  for (const Term& term : std::span(entry.inequality.terms).first(entry.listed)) {
    if (term.coefficient > left) set(term.literal);
  }
}

void SlackPropagator::propagate() {
  Slack* const slacks = slacks_.data();
  while (!conflict_ && propagated_ < trail_.size()) {
    for (const auto& [coefficient, slot] : occurrences_[trail_[propagated_++].code ^ 1]) {
      if ((slacks[slot].left -= coefficient) < slacks[slot].alarm) examine(slot);
    }
  }
}

void SlackPropagator::backtrack(std::size_t level) {
  if (level >= levels_.size()) return;
  const std::size_t first = levels_[level].first_on_trail;
  Slack* const slacks = slacks_.data();
  for (; propagated_ > first; --propagated_) {
    for (const auto& [coefficient, slot] : occurrences_[trail_[propagated_ - 1].code ^ 1])
      slacks[slot].left += coefficient;
  }
  for (; trail_.size() > first; trail_.pop_back()) holds_[trail_.back().code] = 0;
  levels_.resize(level);
  conflict_ = false;
  for (auto late = latecomers_.rbegin(); late != latecomers_.rend() && late->level > level;
       ++late) {
    late->level = level;
    examine(late->slot);
  }
  if (level == 0) latecomers_.clear();
  propagate();
}

bool SlackPropagator::refutes(std::span<const Literal> assumptions) {
  std::size_t shared = 0;
  while (shared < std::min(levels_.size(), assumptions.size()) &&
         levels_[shared].assumption == assumptions[shared])
    ++shared;
  backtrack(shared);
  // Two literals mostly clash at once, where the first alone could set the whole network.
  const bool is_one_level = shared == 0 && assumptions.size() == 2 && !conflict_;
  if (is_one_level) levels_.push_back({std::nullopt, trail_.size()});
  for (const Literal assumption : assumptions.subspan(shared)) {
    if (conflict_) break;
    make_room(assumption);
    if (!is_one_level) levels_.push_back({assumption, trail_.size()});
    conflict_ = holds(~assumption);
    set(assumption);
    if (!is_one_level) propagate();
  }
  propagate();
  return conflict_;
}

bool SlackPropagator::refutes(Inequality assumed) {
  const Literal nothing = Literal::constant(true);
  if (refutes({&nothing, 1})) return true;
  const Slot slot = attach(std::move(assumed));
  const bool is_refuted = conflict_;
  detach(slot);
  backtrack(0);
  return is_refuted;
}

}  // namespace bnn::pb
