#pragma once

#include <fmt/format.h>

#include "lib/sat/solver.hpp"
#include "lib/search/decider.hpp"

namespace bnn::search {

// Gives the solver the circuit's clauses, or else the finding that they are too many.
inline std::optional<Finding> load_clauses(sat::Solver& solver, const Circuit& circuit,
                                           Encoding encoding) {
  constexpr std::int64_t kMostClauses = 50'000'000;  // several gigabytes in a solver
  if (encode(circuit, encoding, solver, kMostClauses).clauses <= kMostClauses) return std::nullopt;
  return Finding{.kind = Finding::Kind::GaveUp,
                 .note = fmt::format("the formula has over {} clauses, too many for the embedded "
                                     "solver; narrow the query or use another engine",
                                     kMostClauses)};
}

}  // namespace bnn::search
