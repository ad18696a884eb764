#pragma once

#include "formats/spec/load_query.hpp"
#include "lib/search/solve.hpp"

namespace bnn {

// Solves this shard's images side by side. Prints a row for each, in order, as soon as it can, and
// at the end a summary on standard error.
void solve_data_set(const Arguments& arguments, const QuerySet& queries, const LoadedQuery& first,
                    SolveOptions options);

}  // namespace bnn
