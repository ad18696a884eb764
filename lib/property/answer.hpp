#pragma once

#include <optional>
#include <string>

#include "lib/property/witness.hpp"

namespace bnn {

enum class Verdict { Unknown, Sat, Unsat, Optimum };

// What is known about a query, from a solver's output or from an engine.
struct Answer {
  Verdict verdict = Verdict::Unknown;
  bool checked = false;  // replayed, proved by a checked proof, or found by our own complete engine
  std::string source;    // the engine, or the kind of solver output
  std::string note;      // why it is unknown, or what limits the verdict

  std::optional<Witness> witness;  // always replayed
  Replay replay;
  std::optional<std::int64_t> lower_bound;  // minimize: no witness costs less

  struct Tally {
    std::string count, region_size;  // decimal
    bool exact = true;
    std::string guarantee;  // of an estimate
  };
  std::optional<Tally> tally;
};

}  // namespace bnn
