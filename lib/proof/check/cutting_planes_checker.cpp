#include "lib/proof/check/cutting_planes_checker.hpp"

#include <algorithm>
#include <limits>
#include <list>

namespace bnn::pb {

using proof::reject;

void Checker::store(Inequality inequality) {
  if (last_id_ == std::numeric_limits<std::int32_t>::max()) reject("it has too many steps");
  slots_.insert(++last_id_, propagator_.attach(std::move(inequality)) + 1);
}

SlackPropagator::Slot Checker::slot_of(Id id) const {
  if (id < 1 || id > last_id_ || slots_[id] == 0) reject("there is no inequality {}", id);
  return slots_[id] - 1;
}

bool Checker::refutes_negations(std::initializer_list<const Inequality*> clauses) {
  assumptions_.clear();
  for (const Inequality* clause : clauses) {
    for (const Term& term : clause->terms) assumptions_.push_back(~term.literal);
  }
  return propagator_.refutes(assumptions_);
}

bool Checker::follows(const Inequality& inequality) {
  if (inequality.is_clause()) return refutes_negations({&inequality});
  return propagator_.refutes(inequality.negation());
}

void Checker::rup(const Inequality& inequality) {
  Inequality lemma = sum_(inequality);
  if (!follows(lemma)) reject("its negation does not propagate to a conflict");
  store(std::move(lemma));
}

// Where the inequality fails, each one that the witness weakens must hold without that term.
bool Checker::is_repaired_by(const Inequality& inequality, Literal witness) {
  if (propagator_.refutes(std::span<const Literal>())) return true;
  if (propagator_.holds(witness) || propagator_.holds(~witness)) return false;
  std::int64_t gained = 0;
  for (const Term& term : inequality.terms)
    gained += term.literal == witness ? term.coefficient : 0;
  if (gained < inequality.degree) return false;

  const Inequality fails = inequality.negation();
  const auto occurrences = propagator_.occurrences(~witness);
  for (const auto& occurrence : std::vector(occurrences.begin(), occurrences.end())) {
    Inequality rest = propagator_.at(occurrence.slot);
    std::erase_if(rest.terms, [&](const Term& term) { return term.literal == ~witness; });
    const Inequality rest_fails = rest.negation();
    if (sum_({{Multiple{&fails}, Multiple{&rest_fails}}}).is_contradiction()) continue;
    if (!inequality.is_clause() || !rest.is_clause() || !refutes_negations({&inequality, &rest}))
      return false;
  }
  return true;
}

void Checker::red(const Inequality& inequality, Literal witness) {
  Inequality lemma = sum_(inequality);
  if (!is_repaired_by(lemma, witness) && !follows(lemma))
    reject("its witness does not make it redundant");
  store(std::move(lemma));
}

// Each entry of the stack is a sum that has yet to be carried out.
void Checker::pol(std::span<const Operation> operations) {
  using Kind = Operation::Kind;
  std::vector<Multiple> multiples;
  std::vector<std::size_t> starts;
  std::list<Inequality> made;
  for (const auto& [kind, number] : operations) {
    if (kind == Kind::Push || kind == Kind::Axiom) {
      starts.push_back(multiples.size());
      if (kind == Kind::Axiom) made.emplace_back().add(1, {static_cast<std::uint32_t>(number)});
      multiples.push_back({kind == Kind::Push ? &at(number) : &made.back()});
      continue;
    }
    if (starts.size() < (kind == Kind::Add ? 2 : 1)) reject("an operation lacks an operand");
    if (kind != Kind::Add && number < 1) reject("the factor {} is not positive", number);
    const std::span<Multiple> top = std::span(multiples).subspan(starts.back());
    if (kind == Kind::Add) {
      starts.pop_back();
    } else if (kind == Kind::Multiply) {
      for (Multiple& multiple : top) multiple.factor = times(multiple.factor, number);
    } else {
      made.emplace_back(sum_(top)).divide(number);
      multiples.resize(starts.back());
      multiples.push_back({&made.back()});
    }
  }
  if (starts.size() != 1) reject("it leaves {} inequalities, not one", starts.size());
  store(sum_(multiples));
}

void Checker::erase(std::span<const Id> ids) {
  for (const Id id : ids) {
    propagator_.detach(slot_of(id));
    slots_.erase(id);
  }
}

void Checker::contradiction(Id id) {
  if (!at(id).is_contradiction()) reject("inequality {} is no contradiction", id);
  refuted_ = true;
}

std::vector<std::vector<Literal>> Checker::clauses() const {
  std::vector<std::vector<Literal>> all;
  for (Id id = 1; id <= last_id_; ++id) {
    if (slots_[id] == 0 || !at(id).is_clause()) continue;
    std::vector<Literal>& clause = all.emplace_back();
    for (const Term& term : at(id).terms) clause.push_back(term.literal);
    std::sort(clause.begin(), clause.end());
  }
  std::sort(all.begin(), all.end());
  return all;
}

}  // namespace bnn::pb
