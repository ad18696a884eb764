// The trusted core for proofs about networks. It shares no code with the compiler, the encoders or
// the engines. Every step keeps a satisfiable formula satisfiable, and memory follows the
// inequalities that have not been erased.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/proof/check/cutting_planes.hpp"
#include "lib/proof/check/slack_propagator.hpp"
#include "lib/proof/check/sparse_table.hpp"

namespace bnn::pb {

// A step that does not hold throws InvalidProof, after which the checker is of no further use.
class Checker final : public FormulaSink, public StepSink {
 public:
  // Before any step.
  void require(const Inequality& inequality) override { store(sum_(inequality)); }

  void rup(const Inequality& inequality) override;
  void red(const Inequality& inequality, Literal witness) override;
  void pol(std::span<const Operation> operations) override;
  void erase(std::span<const Id> ids) override;
  void contradiction(Id id) override;

  bool refuted() const { return refuted_; }
  Id last_id() const { return last_id_; }
  const Inequality& at(Id id) const { return propagator_.at(slot_of(id)); }
  // Those that have not been erased, each with its literals in order; all in order.
  std::vector<std::vector<Literal>> clauses() const;
  // For whoever writes a proof, to try out steps.
  SlackPropagator& propagator() { return propagator_; }

 private:
  void store(Inequality inequality);
  SlackPropagator::Slot slot_of(Id id) const;
  bool refutes_negations(std::initializer_list<const Inequality*> clauses);
  bool follows(const Inequality& inequality);
  bool is_repaired_by(const Inequality& inequality, Literal witness);

  SlackPropagator propagator_;
  proof::SparseTable<SlackPropagator::Slot> slots_;  // by id, plus 1
  Summation sum_;
  std::vector<Literal> assumptions_;
  Id last_id_ = 0;
  bool refuted_ = false;
};

}  // namespace bnn::pb
