// Derives the clauses of a circuit's CNF from the plain translation of its query, after Gocht,
// Martins, Nordström and Oertel, "Certified CNF Translations for Pseudo-Boolean Solving" (2022).
#pragma once

#include <cstdint>
#include <span>

#include "lib/circuit/circuit.hpp"
#include "lib/encode/encode.hpp"
#include "lib/proof/derive/prover.hpp"

namespace bnn::proof {

inline bool can_derive(Encoding /*encoding*/) { return false; }

// `numbers` has each variable's number in the file, where that is shuffled.
inline void write_cnf_derivation(const Query&, const Circuit&, Encoding,
                                 std::span<const std::int32_t>, ProofSink&) {}

}  // namespace bnn::proof
