#include "lib/proof/check/lrat_checker.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>

namespace bnn::proof {
namespace {

// The leading hints, up to the first that starts a resolvent.
ClauseIds positive_prefix(ClauseIds hints) {
  const auto end = std::find_if(hints.begin(), hints.end(), [](ClauseId id) { return id < 0; });
  return hints.first(end - hints.begin());
}

std::uint32_t magnitude(std::int32_t number) {
  return static_cast<std::uint32_t>(std::abs(std::int64_t{number}));
}

}  // namespace

LratChecker::Code LratChecker::code_of(std::int32_t literal) {
  if (codes_[magnitude(literal)] == kAbsent) {
    invariant(not_false_.size() < std::numeric_limits<Code>::max() - 2);
    codes_.insert(magnitude(literal), not_false_.size());
    not_false_.resize(not_false_.size() + 2, 1);
    occurrences_.resize(not_false_.size());
  }
  return codes_[magnitude(literal)] + (literal < 0 ? 1 : 0);
}

// Into clause_, with each literal once. Nothing is assumed at this point, so the flags are free.
void LratChecker::read(Literals clause) {
  clause_.clear();
  for (const std::int32_t literal : clause) {
    const Code code = code_of(literal);
    if (not_false_[code] != 0) clause_.push_back(code);
    not_false_[code] = 0;
  }
  for (const Code code : clause_) not_false_[code] = 1;
}

void LratChecker::store(ClauseId id) {
  for (const Code code : clause_) ++occurrences_[code];
  Slot slot = {kAlwaysFalse, kAlwaysFalse, kAlwaysFalse, kAlwaysFalse};
  if (clause_.size() <= slot.size()) {
    std::copy(clause_.begin(), clause_.end(), slot.begin());
  } else {
    if (unused_long_.empty()) {
      unused_long_.push_back(long_clauses_.size());
      long_clauses_.emplace_back();
    }
    slot = {kLong, unused_long_.back()};
    unused_long_.pop_back();
    long_clauses_[slot[1]] = clause_;
  }
  slots_.insert(id, slot);
}

const LratChecker::Slot& LratChecker::slot_of(ClauseId id) const {
  const Slot& slot = slots_[magnitude(id)];
  if (slot[0] == kAbsent) {
    reject("at clause {}: clause {} does not exist or was deleted", last_id_, magnitude(id));
  }
  return slot;
}

std::span<const LratChecker::Code> LratChecker::codes_of(const Slot& slot) const {
  if (slot[0] == kLong) return long_clauses_[slot[1]];
  return {slot.begin(), std::find(slot.begin(), slot.end(), kAlwaysFalse)};
}

// True if that is a contradiction already.
bool LratChecker::assume_false(std::span<const Code> clause, Code except) {
  falsified_.resize(std::max(falsified_.size(), trail_length_ + clause.size()));
  for (const Code code : clause) {
    if (code == except || not_false_[code] == 0) continue;
    if (not_false_[code ^ 1] == 0) return true;
    not_false_[code] = 0;
    falsified_[trail_length_++] = code;
  }
  return false;
}

// The hints from the first false one on; none if there is no conflict. Literals are counted without
// branches, since their values cannot be predicted.
ClauseIds LratChecker::propagate(ClauseIds hints) {
  falsified_.resize(std::max(falsified_.size(), trail_length_ + hints.size()));
  std::uint8_t* const not_false = not_false_.data();
  Code* trail = falsified_.data() + trail_length_;
  for (; !hints.empty(); hints = hints.subspan(1)) {
    const Slot& slot = slots_[hints.front()];
    Code left = 0, unit = 0;
    const auto count = [&](Code code) {
      left += not_false[code];
      unit += not_false[code] * code;
    };
    if (slot[0] > kLong) {
      for (const Code code : slot) count(code);
    } else {
      for (const Code code : codes_of(slot_of(hints.front()))) count(code);
    }
    if (left == 0) break;
    if (left > 1) reject("at clause {}: hint {} is neither unit nor false", last_id_, hints[0]);
    // A literal that was true already stays off the trail, or it would be undone too early.
    if (not_false[unit ^ 1] == 0) continue;
    not_false[unit ^ 1] = 0;
    *trail++ = unit ^ 1;
  }
  trail_length_ = trail - falsified_.data();
  return hints;
}

void LratChecker::backtrack(std::size_t length) {
  std::uint8_t* const not_false = not_false_.data();
  for (const Code code : std::span(falsified_).subspan(length, trail_length_ - length)) {
    not_false[code] = 1;
  }
  trail_length_ = length;
}

// RAT: every clause with the pivot's negation is listed, and each resolvent follows by its hints.
void LratChecker::check_resolvents(Code pivot, ClauseIds hints) {
  const std::size_t shared_length = trail_length_;
  std::vector<std::uint32_t> partners;
  while (!hints.empty()) {
    const std::span<const Code> partner = codes_of(slot_of(hints.front()));
    partners.push_back(magnitude(hints.front()));
    const ClauseIds own_hints = positive_prefix(hints.subspan(1));
    hints = hints.subspan(1 + own_hints.size());
    if (std::find(partner.begin(), partner.end(), pivot ^ 1) == partner.end()) {
      reject("at clause {}: clause {} lacks the negated pivot", last_id_, partners.back());
    }
    if (!assume_false(partner, pivot ^ 1) && propagate(own_hints).empty()) {
      reject("at clause {}: the resolvent with {} does not follow", last_id_, partners.back());
    }
    backtrack(shared_length);
  }
  std::sort(partners.begin(), partners.end());
  const auto listed = std::unique(partners.begin(), partners.end()) - partners.begin();
  if (listed != occurrences_[pivot ^ 1]) {
    reject("at clause {}: its hints do not lead to a conflict", last_id_);
  }
}

void LratChecker::add_original(Literals clause) {
  invariant(lemmas_ == 0);
  if (last_id_ == std::numeric_limits<ClauseId>::max()) fail("the formula has too many clauses");
  read(clause);
  store(++last_id_);
}

void LratChecker::derive(ClauseId id, Literals lemma, ClauseIds hints) {
  if (id <= last_id_) reject("clause {} comes after clause {}; numbers must rise", id, last_id_);
  last_id_ = id;
  ++lemmas_;
  read(lemma);
  hints_ += std::ssize(hints);
  const ClauseIds shared = positive_prefix(hints), resolvents = hints.subspan(shared.size());
  const bool is_tautology = assume_false(clause_, kAbsent);
  const ClauseIds unused = is_tautology ? shared : propagate(shared);
  // Other checkers refuse a step that names a missing clause, even where it is not needed.
  for (const ClauseId hint : unused) slot_of(hint);
  for (const ClauseId hint : resolvents) slot_of(hint);
  if (!is_tautology && unused.empty()) {
    if (clause_.empty()) reject("at clause {}: its hints do not lead to a conflict", id);
    check_resolvents(clause_.front(), resolvents);
  }
  backtrack(0);
  store(id);
  refuted_ = refuted_ || clause_.empty();
}

void LratChecker::erase(ClauseIds ids) {
  for (const ClauseId id : ids) {
    if (id < 0) reject("after clause {}: cannot delete clause {}", last_id_, id);
    const Slot& slot = slot_of(id);
    for (const Code code : codes_of(slot)) --occurrences_[code];
    if (slot[0] == kLong) {
      long_clauses_[slot[1]] = std::vector<Code>();
      unused_long_.push_back(slot[1]);
    }
    slots_.erase(id);
  }
}

}  // namespace bnn::proof
