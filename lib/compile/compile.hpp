#pragma once

#include "lib/circuit/circuit.hpp"
#include "lib/query/query.hpp"

namespace bnn {

// In how many readings an input must be a witness to satisfy the circuit.
enum class Readings { Some, Every };

struct CompileOptions {
  bool simplify = true;  // fold what cannot change, and drop what does not reach the goal
  // By default Some, so that a refutation proves the property; Every on a grid, where none could.
  std::optional<Readings> readings;
  // Under Some, a variable decides each knife edge. Without, the inputs alone are free, at the
  // price of a larger circuit that can hold more than any reading does.
  bool edge_variables = true;
  // Without them, the budget of a single point is stated as always holding, and the caller must
  // keep to its limit. On raw pixels they can outnumber the network's gates.
  bool budget_gates = true;

  // Whether many classes may be ranked all at once. A proof compares them in pairs.
  bool ranks_classes = true;
};

// Without a knife edge in reach, the circuit can be satisfied exactly when the query has a witness.
Circuit compile(const Query& query, const CompileOptions& options = {});

}  // namespace bnn
