// The links of an archive that lead from one stored query to its verdict. Each fails with the
// cause, or says what it has found.
#pragma once

#include <optional>
#include <string>

#include "formats/archive/members.hpp"
#include "formats/map/variable_map.hpp"

namespace bnn {

class EvidenceChecker {
 public:
  // The arguments must outlive it.
  EvidenceChecker(const Members& members, const Entry& entry, const LoadedQuery& spec)
      : members_(members), entry_(entry), spec_(spec) {}

  bool has(const char* name) const { return members_.has(entry_.folder + name); }
  // Fails unless the map states the spec's query.
  VariableMap read_stored_map() const;

  // Whether network.opb is the plain translation.
  bool has_same_network() const;
  // That proof.pbp refutes the plain translation or, beside a CNF, derives that from it.
  std::string check_steps() const;
  std::string check_lrat() const;
  // Fails unless it has the entry's cost, and is a witness in some reading.
  Replay replay_witness() const;

 private:
  Scanner scanner_of(const char* name) const { return members_.scanner_of(entry_.folder + name); }

  LogitWindows windows() const;

  const Members& members_;
  const Entry& entry_;
  const LoadedQuery& spec_;
};

}  // namespace bnn
