#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/query/witness.hpp"

namespace bnn {

enum class Verdict { Unknown, Sat, Unsat, Optimum };

// What the weakest part of a verdict rests on.
enum class Evidence {
  None,
  Claim,    // an outside solver's word
  Engine,   // one of ours decided it, and no proof was checked
  Proof,    // a checked one
  Witness,  // a replayed one
};

// A number of witnesses, in decimal.
struct Tally {
  std::string low, high;  // they enclose every reading's count
  std::string region_size;
  std::string estimate;   // only where all readings have one count
  std::string guarantee;  // of an estimate, and of bounds that are estimated

  bool is_exact() const { return low == high && guarantee.empty(); }
};

// What is known about a query. conclude() makes it.
struct Answer {
  Verdict verdict = Verdict::Unknown;
  Evidence evidence = Evidence::None;
  std::string source;           // the engine, or the kind of solver output
  std::vector<Reason> reasons;  // why it is unknown, or what limits the verdict

  std::optional<Witness> witness;    // in every reading
  std::optional<Witness> candidate;  // without a witness: an input that rounding may make one
  Replay replay;                     // of either
  std::optional<std::int64_t> lower_bound;  // minimize: no witness costs less
  std::optional<Tally> tally;

  bool checked() const { return evidence > Evidence::Claim; }
  bool has_reason(Reason::Kind kind) const {
    return std::any_of(reasons.begin(), reasons.end(),
                       [&](const Reason& reason) { return reason.kind == kind; });
  }
};

}  // namespace bnn
