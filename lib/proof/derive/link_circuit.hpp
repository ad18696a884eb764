// Derives a compiled circuit from the plain translation of its query.
//
// Layer by layer, each plain gate is rewritten on the images of its operands, found among the
// circuit's gates or seen to be constant, and proved equal to that. This needs next to no knowledge
// of the compiler, and trusts none of it.
#pragma once

#include "lib/proof/derive/defined_circuit.hpp"

namespace bnn::proof {

// The circuit asks for something that could not be shown to follow from the query.
class NotDerived : public Error {
 public:
  using Error::Error;
};

// Defines the circuit's variables. Afterwards the proof holds what
// lib/search/cut/refutation_log.hpp propagates on, and nothing else that speaks of them.
// The last resort tries so many cases, which only small queries are within reach of.
void link_circuit(Prover& prover, const Query& query, DefinedCircuit& circuit,
                  int most_blind_cases = 20'000);

}  // namespace bnn::proof
