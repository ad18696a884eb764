#include "lib/proof/derive/prover.hpp"

#include <algorithm>

#include "lib/base/control.hpp"

namespace bnn::proof {
namespace {

using Kind = pb::Operation::Kind;

// Nothing for a clause that always holds.
std::optional<pb::Inequality> inequality_of(const Clause& clause) {
  pb::Inequality inequality{{}, 1};
  inequality.terms.reserve(clause.size());
  for (auto lit = clause.begin(); lit != clause.end(); ++lit) {
    const auto earlier =
        std::find_if(clause.begin(), lit, [&](Lit other) { return other.var() == lit->var(); });
    if (*lit == kTrue || (earlier != lit && *earlier != *lit)) return std::nullopt;
    if (earlier == lit) inequality.add(1, {lit->code()});
  }
  return inequality;
}

}  // namespace

Combination& Combination::add(std::span<const pb::Operation> operand, std::int64_t factor) {
  if (factor == 0 || operand.empty()) return *this;
  const bool is_first = operations_.empty();
  operations_.insert(operations_.end(), operand.begin(), operand.end());
  if (factor != 1) operations_.push_back({Kind::Multiply, factor});
  if (!is_first) operations_.push_back({Kind::Add});
  return *this;
}

Combination& Combination::add(Id id, std::int64_t factor) {
  return id == kTrivial ? *this : add({{pb::Operation{Kind::Push, id}}}, factor);
}

Combination& Combination::add_axiom(Lit lit, std::int64_t factor) {
  return lit.is_constant() ? *this : add({{pb::Operation{Kind::Axiom, lit.code()}}}, factor);
}

Combination& Combination::add(const Combination& part, std::int64_t factor) {
  return add(part.operations(), factor);
}

Combination& Combination::divide(std::int64_t divisor) {
  if (divisor != 1 && !operations_.empty()) operations_.push_back({Kind::Divide, divisor});
  return *this;
}

Prover::Prover(const Query& query, const LogitWindows& windows, ProofSink& sink)
    : sink_(sink),
      plain_(pb::translate(query, windows, *checker_)),
      variables_(static_cast<std::int32_t>(plain_.variables)),
      last_id_(plain_.inequalities),
      stated_units_(checker_->propagator().trail().size()) {
  sink.start(plain_);
}

Lit Prover::new_variable(std::optional<std::int32_t> number) {
  const Var variable{++variables_};
  if (number) sink_.name(variable, *number);
  return Lit(variable);
}

template <typename Write>
Id Prover::step(Write write) {
  if (last_id_ % 256 == 0) throw_if_stopped();
  if (checker_) {
    write(*checker_);
    erasable_.push_back(last_id_ + 1);
  }
  write(sink_);
  return ++last_id_;
}

Id Prover::rup(const Clause& clause) {
  const std::optional<pb::Inequality> lemma = inequality_of(clause);
  return lemma ? step([&](pb::StepSink& sink) { sink.rup(*lemma); }) : kTrivial;
}

Id Prover::red(const Clause& clause) {
  const std::optional<pb::Inequality> lemma = inequality_of(clause);
  const pb::Literal witness{clause.front().code()};
  return lemma ? step([&](pb::StepSink& sink) { sink.red(*lemma, witness); }) : kTrivial;
}

Id Prover::pol(const Combination& combination) {
  const std::span<const pb::Operation> operations = combination.operations();
  if (operations.empty()) return kTrivial;
  if (operations.size() == 1 && operations[0].kind == Kind::Push) return operations[0].number;
  return step([&](pb::StepSink& sink) { sink.pol(operations); });
}

bool Prover::refute_by(const Combination& sum, Lit condition, Id mark) {
  pol(sum);
  const bool is_refuted = follows({~condition});
  if (is_refuted) rup({~condition});
  erase_after(mark);
  return is_refuted;
}

Id Prover::define(Lit out, std::span<const Term> terms, std::int64_t bound) {
  pb::Inequality reached{{}, bound};
  for (const Term& term : terms) reached.add(term.weight, {term.lit.code()});
  reached = merged_(reached);
  reached.degree = std::clamp<std::int64_t>(reached.degree, 0, reached.total() + 1);
  const auto add = [&](Lit escape, pb::Inequality half) {
    half.add(half.degree, {escape.code()});
    return step([&](pb::StepSink& sink) { sink.red(half, {escape.code()}); });
  };
  const Id id = add(~out, reached);
  add(out, reached.negation());
  return id;
}

std::optional<std::span<const pb::Literal>> Prover::consequences(
    const std::vector<Lit>& assumptions) {
  assumptions_.clear();
  for (const Lit lit : assumptions) {
    if (lit != kTrue) assumptions_.push_back({lit.code()});
  }
  if (checker_->propagator().refutes(assumptions_)) return std::nullopt;
  return checker_->propagator().trail();
}

bool Prover::follows(const Clause& clause) {
  std::vector<Lit> negated = clause;
  for (Lit& lit : negated) lit = ~lit;
  return !consequences(negated);
}

// Each case that is refuted makes its opposite propagate, until the clause itself follows.
bool Prover::split(Clause& clause, std::span<const Lit> splits, int& cases_left) {
  while (!follows(clause)) {
    while (!splits.empty() && (holds(splits.front()) || holds(~splits.front())))
      splits = splits.subspan(1);
    if (splits.empty() || --cases_left < 0) return false;
    const std::size_t before = erasable_.size();
    clause.push_back(~splits.front());
    if (!split(clause, splits.subspan(1), cases_left)) return false;
    const std::vector<Id> cases(erasable_.begin() + static_cast<std::ptrdiff_t>(before),
                                erasable_.end());
    rup(clause);
    erase_subsumed(cases);
    clause.pop_back();
  }
  return true;
}

std::optional<Id> Prover::prove(const Clause& clause, std::span<const Lit> splits, int most_cases) {
  const Id mark = last_id_;
  Clause growing = clause;
  std::optional<Id> id;
  if (split(growing, splits, most_cases)) id = rup(clause);
  erase_after(mark, {id.value_or(kTrivial)});
  return id;
}

void Prover::erase_subsumed(std::span<const Id> ids) {
  if (ids.empty()) return;
  const std::vector<Id> latest_first(ids.rbegin(), ids.rend());
  if (checker_) {
    checker_->erase(latest_first);
    const auto first = std::lower_bound(erasable_.begin(), erasable_.end(), ids.front());
    const auto is_erased = [&](Id id) { return std::binary_search(ids.begin(), ids.end(), id); };
    erasable_.erase(std::remove_if(first, erasable_.end(), is_erased), erasable_.end());
  }
  sink_.erase(latest_first);
}

void Prover::erase_after(Id mark, std::vector<Id> kept) {
  std::sort(kept.begin(), kept.end());
  std::vector<Id> ids;
  std::set_difference(std::upper_bound(erasable_.begin(), erasable_.end(), mark), erasable_.end(),
                      kept.begin(), kept.end(), std::back_inserter(ids));
  erase(ids);
}

// VeriPB forgets what an erased inequality has propagated, so those units are stated first.
void Prover::erase(std::span<const Id> ids) {
  if (ids.empty()) return;
  const std::size_t before = erasable_.size();
  if (const auto trail = consequences({})) {
    const std::vector units(trail->begin() + static_cast<std::ptrdiff_t>(stated_units_),
                            trail->end());
    for (const pb::Literal unit : units) rup({lit_of(unit)});
    stated_units_ += units.size();
  } else if (!std::exchange(is_conflict_stated_, true)) {
    rup({});
  }
  erasable_.resize(before);
  consequences({});
  erase_subsumed(ids);
}

}  // namespace bnn::proof
