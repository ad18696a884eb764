#include "lib/proof/produce/drat_trimmer.hpp"

#include <algorithm>
#include <limits>

#include "lib/base/control.hpp"

namespace bnn::proof {

// Into codes_, sorted and with each literal once. Gives their hash.
std::uint64_t DratTrimmer::read(Literals clause) {
  codes_.clear();
  for (const std::int32_t literal : clause) codes_.push_back(solver_.code_of(literal));
  std::sort(codes_.begin(), codes_.end());
  codes_.erase(std::unique(codes_.begin(), codes_.end()), codes_.end());
  std::uint64_t hash = 0;
  for (const Code code : codes_) hash = (hash + code) * 0x9e3779b97f4a7c15;
  return hash;
}

DratTrimmer::Index DratTrimmer::new_entry(std::span<const Code> codes) {
  const auto index = static_cast<Index>(entries_.size());
  entries_.push_back({solver_.store(codes, index), 0, codes.empty() ? 0 : codes.front()});
  return index;
}

void DratTrimmer::add_original(ClauseId id, Literals clause) {
  add(clause, Step::Kind::Original, id);
}

void DratTrimmer::add_lemma(Literals lemma) { add(lemma, Step::Kind::Lemma, 0); }

void DratTrimmer::add(Literals clause, Step::Kind kind, ClauseId id) {
  if (conflict_ != Propagator::kNone && kind == Step::Kind::Lemma) return;
  throw_if_stopped();
  const std::uint64_t hash = read(clause);
  const Index index = new_entry(codes_);
  entries_[index].id = id;
  if (conflict_ != Propagator::kNone) return;
  if (!clause.empty()) entries_[index].pivot = solver_.code_of(clause.front());
  if (kind == Step::Kind::Lemma) ++lemma_count_;
  by_hash_.emplace(hash, index);
  steps_.push_back({kind, index});
  settle(entries_[index].clause);
}

void DratTrimmer::settle(Clause clause) {
  solver_.order_for_watching(clause);
  solver_.watch(clause, false);
  const std::span<const Code> codes = solver_.codes(clause);
  if (codes.empty() || solver_.value(codes[0]) < 0) {
    conflict_ = clause;
  } else if (solver_.value(codes[0]) == 0 && (codes.size() == 1 || solver_.value(codes[1]) < 0)) {
    const std::size_t length = solver_.trail().size();
    solver_.assign(codes[0], clause);
    conflict_ = solver_.propagate();
    record_units(length);
  }
}

// From here on, the reason of a fixed literal is its unit lemma.
void DratTrimmer::record_units(std::size_t from) {
  for (const Code& code : std::span(solver_.trail()).subspan(from)) {
    const Index unit = new_entry({&code, 1});
    steps_.push_back({Step::Kind::Unit, unit, solver_.reason(code)});
    solver_.reason(code) = entries_[unit].clause;
  }
}

void DratTrimmer::erase(Literals clause) {
  if (conflict_ != Propagator::kNone) return;
  auto [match, end] = by_hash_.equal_range(read(clause));
  for (; match != end; ++match) {
    Entry& entry = entries_[match->second];
    const std::span<const Code> stored = solver_.codes(entry.clause);
    const auto is_listed = [&](Code code) {
      return std::binary_search(codes_.begin(), codes_.end(), code);
    };
    if (stored.size() != codes_.size() || !std::all_of(stored.begin(), stored.end(), is_listed)) {
      continue;
    }
    entry.active = false;
    solver_.unwatch(entry.clause, false);
    steps_.push_back({Step::Kind::Erase, match->second});
    by_hash_.erase(match);
    return;
  }
}

void DratTrimmer::list_core_clause(Index index) {
  for (const Code code : solver_.codes(entries_[index].clause)) core_with_[code].push_back(index);
}

// Appends a hint to the current derivation.
void DratTrimmer::use(Clause clause) {
  const auto index = static_cast<Index>(solver_.tag(clause));
  derivations_.back().hints.push_back(index);
  if (entries_[index].core) return;
  entries_[index].core = true;
  derivations_.back().last_uses.push_back(index);
  solver_.unwatch(clause, false);
  solver_.watch(clause, true);
  if (!core_with_.empty()) list_core_clause(index);
}

void DratTrimmer::use_with_units(Clause clause, Code except) {
  for (const Code code : solver_.codes(clause)) {
    if (code != except) use(solver_.reason(code));
  }
  use(clause);
}

// The variables of the assumed clause are marked as seen, and need no reason.
void DratTrimmer::use_reasons(Clause conflict, std::size_t root_length) {
  std::vector<Code> needed;
  const auto add_needs = [&](Clause clause) {
    for (const Code code : solver_.codes(clause)) {
      if (seen_[code / 2]) continue;
      seen_[code / 2] = true;
      needed.push_back(code);
    }
  };
  add_needs(conflict);
  for (std::size_t next = 0; next < needed.size(); ++next) {  // NOLINT: it grows on the way
    if (solver_.position(needed[next]) >= root_length) add_needs(solver_.reason(needed[next]));
  }
  std::sort(needed.begin(), needed.end(),
            [&](Code a, Code b) { return solver_.position(a) < solver_.position(b); });
  for (const Code code : needed) {
    seen_[code / 2] = false;
    use(solver_.reason(code));
  }
  use(conflict);
}

// Appends the hints by which the clause follows from unit propagation, if it does.
bool DratTrimmer::explain(std::span<const Code> clause) {
  const std::size_t root_length = solver_.trail().size();
  const auto holds = [&](Code code) { return solver_.value(code) > 0; };
  if (const auto fixed = std::find_if(clause.begin(), clause.end(), holds); fixed != clause.end()) {
    use(solver_.reason(*fixed));
    return true;
  }
  const std::vector<Code> assumed(clause.begin(), clause.end());  // propagation reorders clauses
  bool is_tautology = false;
  for (const Code code : assumed) {
    is_tautology = is_tautology || holds(code);
    if (solver_.value(code) == 0) solver_.assign(code ^ 1, Propagator::kNone);
    seen_[code / 2] = true;
  }
  const Clause conflict = is_tautology ? Propagator::kNone : solver_.propagate();
  if (conflict != Propagator::kNone) use_reasons(conflict, root_length);
  for (const Code code : assumed) seen_[code / 2] = false;
  solver_.backtrack(root_length);
  return is_tautology || conflict != Propagator::kNone;
}

// RAT. Clauses outside the core need no resolvent: the LRAT proof has deleted them by now.
bool DratTrimmer::explain_resolvents(const Entry& entry) {
  const std::span<const Code> lemma = solver_.codes(entry.clause);
  if (lemma.empty() || solver_.value(entry.pivot) < 0) return false;
  if (core_with_.empty()) {
    core_with_.resize(solver_.code_count());
    for (Index index = 1; index < std::ssize(entries_); ++index) {
      if (entries_[index].core) list_core_clause(index);
    }
  }
  std::vector<Index>& partners = core_with_[entry.pivot ^ 1];
  std::erase_if(partners, [&](Index index) { return !entries_[index].active; });
  std::sort(partners.begin(), partners.end());  // some checkers expect them in order
  for (const Index partner : std::vector(partners)) {
    std::vector<Code> resolvent(lemma.begin(), lemma.end());
    for (const Code code : solver_.codes(entries_[partner].clause)) {
      if (code != (entry.pivot ^ 1)) resolvent.push_back(code);
    }
    derivations_.back().hints.push_back(-partner);
    if (!explain(resolvent)) return false;
  }
  return true;
}

void DratTrimmer::undo(const Step& step) {
  Entry& entry = entries_[step.entry];
  entry.active = step.kind == Step::Kind::Erase;
  if (step.kind == Step::Kind::Erase) {
    solver_.order_for_watching(entry.clause);
    return solver_.watch(entry.clause, false);
  }
  solver_.unwatch(entry.clause, entry.core);
  if (step.kind == Step::Kind::Unit) solver_.backtrack(solver_.trail().size() - 1);
  if (step.kind == Step::Kind::Lemma) --lemma_count_;
  if (!entry.core || step.kind == Step::Kind::Original) return;
  derivations_.push_back({step.entry});
  if (step.kind == Step::Kind::Unit) {
    use_with_units(step.reason, entry.pivot);
  } else if (!explain(solver_.codes(entry.clause)) && !explain_resolvents(entry)) {
    reject("lemma {} follows neither by unit propagation nor as RAT", lemma_count_ + 1);
  }
  derivations_.back().hints.shrink_to_fit();
}

void DratTrimmer::write(ClauseId last_id, LratSink& sink) {
  if (std::ssize(derivations_) > std::numeric_limits<ClauseId>::max() - last_id) {
    fail("the proof needs more than 2^31 clauses");
  }
  std::vector<ClauseId> ids;
  for (const Entry& entry : entries_) {
    if (entry.id != 0 && !entry.core) ids.push_back(entry.id);
  }
  sink.erase(ids);
  const auto number = [&](std::vector<Index>& indices) {
    for (Index& index : indices) index = index < 0 ? -entries_[-index].id : entries_[index].id;
    return ClauseIds(indices);
  };
  std::vector<std::int32_t> lemma;
  for (; !derivations_.empty(); derivations_.pop_back()) {
    Derivation& derivation = derivations_.back();
    Entry& entry = entries_[derivation.entry];
    lemma.clear();
    for (const Code code : solver_.codes(entry.clause)) {
      lemma.push_back(solver_.literal_of(code));
      if (code == entry.pivot) std::swap(lemma.front(), lemma.back());
    }
    entry.id = ++last_id;
    sink.derive(entry.id, lemma, number(derivation.hints));
    if (lemma.empty()) return;
    sink.erase(number(derivation.last_uses));
  }
}

void DratTrimmer::finish(ClauseId last_id, LratSink& sink) {
  if (conflict_ == Propagator::kNone) reject("it ends before it reaches a conflict");
  by_hash_ = {};
  seen_.resize(solver_.code_count() / 2);
  derivations_.push_back({new_entry({})});
  use_with_units(conflict_, 0);
  for (std::size_t left = steps_.size(); left > 0; --left) {
    if (left % 256 == 0) report_progress(1 - static_cast<double>(left) / steps_.size());
    throw_if_stopped();
    undo(steps_[left - 1]);
  }
  write(last_id, sink);
}

}  // namespace bnn::proof
