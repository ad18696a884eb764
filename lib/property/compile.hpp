#pragma once

#include "lib/circuit/circuit.hpp"
#include "lib/property/query.hpp"

namespace bnn {

struct CompileOptions {
  bool simplify = true;      // fold what cannot change, and drop what does not reach the goal
  bool exact_edges = false;  // read knife edges as the interpreter does; counts always do
  // Without them, the budget of a single point is stated as always holding, and the caller must
  // keep to its limit. On raw pixels they can outnumber the network's gates.
  bool budget_gates = true;
};

// The circuit can be satisfied exactly when the query has a witness.
Circuit compile(const Query& query, const CompileOptions& options = {});

}  // namespace bnn
