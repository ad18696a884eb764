// Making archives. Everything is checked before it is packed.
#pragma once

#include <filesystem>
#include <optional>

#include "formats/map/variable_map.hpp"
#include "formats/proof/write_proof.hpp"
#include "lib/query/answer.hpp"

namespace bnn {

struct PackOptions {
  // That there is no witness, or none cheaper than the answer's: a solver's proof, or our own.
  std::filesystem::path proof_file;
  std::optional<ProofOptions> prove;
  ByteSink* proof_copy = nullptr;  // receives our own proof too, in its style
};

// Of the map it takes the query, the encoding and, if given, the formula's hash. Gives the claim.
std::string pack_archive(const VariableMap& map, const Answer& answer, const PackOptions& options,
                         ByteSink& sink);

// An empty path is not written.
struct CertificatePaths {
  std::filesystem::path proof, archive;
};

// Backs an engine's answer: a proof where a formula was refuted, an archive for that or a witness.
// Gives a remark on a file that the answer has no use for, or nothing.
std::string write_certificates(const LoadedQuery& loaded, const Answer& answer,
                               const CertificatePaths& paths, const ProofOptions& options);

}  // namespace bnn
