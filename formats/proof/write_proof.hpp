#pragma once

#include <cstdint>

#include "formats/proof/lrat_writer.hpp"
#include "lib/base/control.hpp"
#include "lib/encode/encode.hpp"

namespace bnn {

inline constexpr std::int64_t kDefaultProofMegabytes = 4000;

struct ProofOptions {
  Encoding encoding = Encoding::Auto;
  LratStyle style = LratStyle::Binary;
  std::int64_t most_megabytes = kDefaultProofMegabytes;  // of the binary form
  int threads = 1;
  // Whether the solver, where enumeration is out of reach, goes on past a short try.
  bool persistent = false;
};

// Writes an LRAT refutation of the CNF that write_formula gives for the circuit: by enumeration
// where that stays within the size limit, else from the embedded CaDiCaL.
void write_proof(const Circuit& circuit, const ProofOptions& options, ByteSink& sink);

}  // namespace bnn
