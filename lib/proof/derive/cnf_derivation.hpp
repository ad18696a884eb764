// Derives the clauses of a circuit's CNF from the plain translation of its query, after Gocht,
// Martins, Nordström and Oertel, "Certified CNF Translations for Pseudo-Boolean Solving" (2022).
#pragma once

#include <cstdint>
#include <span>

#include "lib/circuit/circuit.hpp"
#include "lib/encode/encode.hpp"
#include "lib/proof/derive/prover.hpp"

namespace bnn::proof {

inline bool can_derive(Encoding encoding) {
  return encoding != Encoding::Sequential && encoding != Encoding::Sorter;
}

// `numbers` has each variable's number in the file, where that is shuffled. Throws NotDerived.
void write_cnf_derivation(const Query& query, const Circuit& circuit, Encoding encoding,
                          std::span<const std::int32_t> numbers, ProofSink& sink);

}  // namespace bnn::proof
