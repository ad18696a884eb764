#pragma once

#include "lib/search/solve.hpp"

namespace bnn::search {

// The nearest witness, or after a stop the best so far and a lower bound.
Answer minimize(const Query& query, const SolveOptions& options);

}  // namespace bnn::search
