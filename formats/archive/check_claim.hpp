// From a solver's claim and its proof to a checked verdict.
#pragma once

#include <filesystem>

#include "formats/formula/shuffle.hpp"
#include "formats/map/variable_map.hpp"
#include "formats/proof/check_proof.hpp"
#include "lib/query/answer.hpp"

namespace bnn {

// The decision query whose CNF a certificate of this answer is about. For a minimizing query with
// a witness it asks for a cheaper one if `cheaper`, and else for one that is no dearer.
Query decision_query(Query query, const Answer& answer, bool cheaper);

// Whether there is a witness and a cheaper one is conceivable.
bool may_improve(const Query& query, const Answer& answer);

// The circuit's CNF in the map's encoding, and shuffled as that says.
ShuffledFormula write_cnf_as_in(const VariableMap& map, const Circuit& circuit, ByteSink& sink);

// The same, into a file. If the map was written for this very query, its hash must be the same.
ShuffledFormula recompile_cnf(const Circuit& circuit, const VariableMap& map,
                              const std::filesystem::path& path);

// Checks the proof that the map's query has no witness, or none cheaper than the answer's, and
// says so in the answer. Any other answer needs no proof, and stays as it is.
void check_claim(const VariableMap& map, const std::filesystem::path& proof, Answer& answer);

}  // namespace bnn
