// Writes the members that refute one stored query, and checks them.
#pragma once

#include <filesystem>

#include "formats/archive/members.hpp"
#include "formats/map/variable_map.hpp"
#include "formats/proof/write_proof.hpp"

namespace bnn {

struct RefutationOptions {
  ProofOptions proving;
  std::filesystem::path proof_file;  // a solver's, in place of our own
  ByteSink* lrat_copy = nullptr;     // asks for our own LRAT, and receives it in its style
  bool sat_decided = false;          // so the cut engine gets only a short try
  bool trusts_compiler = false;      // a CNF goes in without its derivation

  bool needs_cnf() const { return trusts_compiler || lrat_copy != nullptr || !proof_file.empty(); }
};

// A CNF, where one is needed, is written as the map says. Gives a remark, or nothing.
std::string stage_refutation(Members& members, const Entry& entry, const LoadedQuery& spec,
                             const VariableMap& map, const RefutationOptions& options);

}  // namespace bnn
