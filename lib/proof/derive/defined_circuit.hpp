// A circuit inside a proof: each of its variables is defined, by `red`, from the plain translation.
#pragma once

#include <vector>

#include "lib/circuit/circuit.hpp"
#include "lib/proof/derive/prover.hpp"
#include "lib/search/cut/slacks.hpp"

namespace bnn::proof {

// All literals here are the proof's.
class DefinedCircuit {
 public:
  // `numbers` names the variables in the proof, by their own numbers; empty to keep those.
  DefinedCircuit(Prover& prover, const Circuit& of, std::span<const std::int32_t> numbers = {});

  Lit in_proof(Lit lit) const {
    return lit.is_constant() ? lit : Lit(Var{lit.var().number + offset_}) ^ lit.negated();
  }
  bool contains(Lit lit) const {
    return lit.var().number > offset_ && lit.var().number <= offset_ + circuit.variable_count;
  }
  // The row of a gate; null for any other variable.
  const search::GateRow* row_of(Lit lit) const;
  // Whether it is a gate, and neither an AND nor an OR.
  bool needs_counting(Lit lit) const;
  // The inequality that a gate's literal implies.
  Id implied_by(Lit lit) const { return definitions_[place_of(lit)] + (lit.negated() ? 1 : 0); }
  std::vector<Id> definitions() const;
  // That each gate implies the next lower one of its row.
  std::vector<Id> order_rows(Prover& prover) const;

  const Circuit& circuit;
  std::vector<search::GateRow> rows;

  // After the free variables have been defined.
  void define_gates(Prover& prover);

 private:
  int place_of(Lit lit) const { return lit.var().number - offset_; }

  std::int32_t offset_;
  std::vector<Id> definitions_;
  std::vector<const search::GateRow*> row_of_;
};

}  // namespace bnn::proof
