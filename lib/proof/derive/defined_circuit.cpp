#include "lib/proof/derive/defined_circuit.hpp"

#include <algorithm>

namespace bnn::proof {

DefinedCircuit::DefinedCircuit(Prover& prover, const Circuit& of,
                               std::span<const std::int32_t> numbers)
    : circuit(of),
      rows(search::gate_rows(of)),
      offset_(prover.new_variable().var().number),
      definitions_(of.variable_count + 1),
      row_of_(of.variable_count + 1) {
  for (std::int32_t number = 1; number <= of.variable_count; ++number)
    prover.new_variable(numbers.empty() ? number : numbers[number]);
  for (search::GateRow& row : rows) {
    for (Term& term : row.sum.terms) term.lit = in_proof(term.lit);
    for (Gate& gate : row.gates) {
      row_of_[gate.out.number] = &row;
      gate.out = in_proof(Lit(gate.out)).var();
    }
  }
}

void DefinedCircuit::define_gates(Prover& prover) {
  for (const search::GateRow& row : rows) {
    for (const Gate& gate : row.gates) {
      const Lit out(gate.out);
      definitions_[place_of(out)] = prover.define(out, row.sum.terms, gate.bound);
    }
  }
}

const search::GateRow* DefinedCircuit::row_of(Lit lit) const {
  return contains(lit) ? row_of_[place_of(lit)] : nullptr;
}

bool DefinedCircuit::needs_counting(Lit lit) const {
  const search::GateRow* row = row_of(lit);
  if (row == nullptr) return false;
  const std::int64_t bound = std::ranges::find(row->gates, lit.var(), &Gate::out)->bound;
  return bound > 1 && bound < row->sum.total;
}

std::vector<Id> DefinedCircuit::definitions() const {
  std::vector<Id> ids;
  for (const Id id : definitions_) {
    if (id != kTrivial) ids.insert(ids.end(), {id, id + 1});
  }
  return ids;
}

std::vector<Id> DefinedCircuit::order_rows(Prover& prover) const {
  const Id mark = prover.last_id();
  std::vector<Id> ids;
  for (const search::GateRow& row : rows) {
    for (std::size_t i = 1; i < row.gates.size(); ++i) {
      const Lit higher(row.gates[i].out), lower(row.gates[i - 1].out);
      prover.pol(Combination().add(implied_by(higher)).add(implied_by(~lower)));
      ids.push_back(prover.rup({~higher, lower}));
    }
  }
  prover.erase_after(mark, ids);
  return ids;
}

}  // namespace bnn::proof
