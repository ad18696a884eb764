#pragma once

#include <vector>

#include "lib/query/query.hpp"

namespace bnn {

// The query's mask, narrowed to the given fraction of its inputs: those with the largest
// straight-through gradient at the query's images.
std::vector<bool> salient_mask(const Query& query, double fraction);

}  // namespace bnn
