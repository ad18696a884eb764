// The inputs that a query ranges over.
#pragma once

#include <cstdint>

#include "lib/circuit/legend.hpp"
#include "lib/query/query.hpp"

namespace bnn {

bool has_pairs(const Query& query);
// Whether there is something to measure a witness from.
bool has_distance(const Query& query);
bool may_change(const Query& query, int input);

// In decimal, for the legend of the query's counting circuit.
std::string region_size(const Query& query, const Legend& legend);

// The value that an input has when nothing speaks for another. For universal, of the perturbation.
InputValue origin_of(const Query& query, int input);

// The values that one input can take while all others stay at their origins.
Interval reach_of(const Query& query, int input);

}  // namespace bnn
