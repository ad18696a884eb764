// DRAT and LRAT proofs, as text or in their binary forms.
#pragma once

#include "formats/stream/scanner.hpp"
#include "lib/proof/check/lrat_sink.hpp"
#include "lib/proof/produce/drat_trimmer.hpp"

namespace bnn {

struct ProofFormat {
  bool lrat = false;
  bool binary = false;
};

// None of the four has a header, so this goes by the shape of the first steps. It consumes only
// leading comments. A wrong guess can make a proof fail, but never pass.
ProofFormat detect_proof_format(Scanner& scanner, std::int64_t formula_clauses);

void read_lrat(Scanner& scanner, bool binary, proof::LratSink& sink);
void read_drat(Scanner& scanner, bool binary, proof::DratTrimmer& trimmer);

}  // namespace bnn
