// The clauses that an encoding reads off truth tables. Only cases can prove them, and the clauses
// of neighbouring gates have the same cases, so they are proved together and ahead of all others.
#pragma once

#include <set>

#include "lib/encode/encode.hpp"
#include "lib/proof/derive/defined_circuit.hpp"

namespace bnn::proof {

// More than the widest table has.
inline constexpr int kMostTableCases = 1 << 17;

// Gives those that the proof now holds.
std::set<Clause> prove_tables(Prover& prover, const DefinedCircuit& circuit, Encoding encoding);

}  // namespace bnn::proof
