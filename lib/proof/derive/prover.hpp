// Writes the steps of a proof from the plain translation of a query. It keeps a checker of its own,
// so it can tell what follows by propagation and split into cases where that is not enough.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lib/circuit/literal.hpp"
#include "lib/proof/check/cutting_planes_checker.hpp"
#include "lib/proof/plain/translate.hpp"

namespace bnn::proof {

using pb::Id;
using Clause = std::vector<Lit>;

// Stands for an inequality that always holds, and so needs no step.
inline constexpr Id kTrivial = 0;

inline Lit lit_of(pb::Literal literal) {
  return Lit(Var{static_cast<std::int32_t>(literal.variable())}) ^ literal.negated();
}

class ProofSink : public pb::StepSink {
 public:
  // Before any step.
  virtual void start(const pb::Outline& formula) = 0;
  // The proof's variable is the one with this number in the circuit or in its CNF.
  virtual void name(Var variable, std::int32_t number) = 0;
};

// A `pol` step.
class Combination {
 public:
  Combination& add(Id id, std::int64_t factor = 1);
  // Adds factor * lit >= 0, which takes that much from the coefficient of its negation.
  Combination& add_axiom(Lit lit, std::int64_t factor);
  Combination& add(const Combination& part, std::int64_t factor);
  Combination& divide(std::int64_t divisor);
  std::span<const pb::Operation> operations() const { return operations_; }

 private:
  Combination& add(std::span<const pb::Operation> operand, std::int64_t factor);

  std::vector<pb::Operation> operations_;
};

class Prover {
 public:
  Prover(const Query& query, const LogitWindows& windows, ProofSink& sink);

  const pb::Outline& plain() const { return plain_; }
  const pb::Inequality& at(Id id) const { return checker_->at(id); }
  Id last_id() const { return last_id_; }
  Lit new_variable(std::optional<std::int32_t> number = {});

  // These three take constants and repeated literals.
  Id rup(const Clause& clause);
  // The first literal is the witness.
  Id red(const Clause& clause);
  // Splits on these literals in turn. Nothing if that takes more cases.
  std::optional<Id> prove(const Clause& clause, std::span<const Lit> splits, int most_cases);
  // out <=> the terms reach the bound. Gives what `out` implies; its negation implies the next one.
  Id define(Lit out, std::span<const Term> terms, std::int64_t bound);
  Id pol(const Combination& combination);
  // Whether the condition fails, given that sum. Of the steps after `mark`, only this fact is kept.
  bool refute_by(const Combination& sum, Lit condition, Id mark);

  // Erases what was derived after `mark`, but for `kept`, and for the units that it has given.
  void erase_after(Id mark, std::vector<Id> kept = {});
  // The same for these, which ascend.
  void erase(std::span<const Id> ids);
  // Only what the rest implies by propagation.
  void erase_subsumed(std::span<const Id> ids);
  // The formula must propagate to a conflict.
  void conclude() { sink_.contradiction(rup({})); }

  bool follows(const Clause& clause);
  bool is_refuted() { return follows({}); }
  // What holds under these assumptions; nothing if they propagate to a conflict.
  std::optional<std::span<const pb::Literal>> consequences(const std::vector<Lit>& assumptions);
  // Under the last assumptions.
  bool holds(Lit lit) { return checker_->propagator().holds({lit.code()}); }

  // From here on steps are only written, and nothing can be asked.
  void stop_checking() { checker_.reset(); }

 private:
  template <typename Write>
  Id step(Write write);
  bool split(Clause& clause, std::span<const Lit> splits, int& cases_left);

  ProofSink& sink_;
  std::optional<pb::Checker> checker_{std::in_place};
  pb::Outline plain_;
  std::int32_t variables_;
  Id last_id_;
  std::vector<Id> erasable_;  // ascending
  std::size_t stated_units_ = 0;
  bool is_conflict_stated_ = false;
  std::vector<pb::Literal> assumptions_;
  pb::Summation merged_;
};

}  // namespace bnn::proof
