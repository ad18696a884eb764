// Real inputs into a first layer of sums: from a grid that is searched to one that proves.
#pragma once

#include <optional>

#include "lib/query/query.hpp"

namespace bnn {

// Whether the query's real inputs are only tried on a grid.
bool is_sampled(const Query& query);

// A query that has a witness if any float32 in this one's boxes is one. Each of its grid's values
// stands for all floats up to the next, and what they can add to a sum widens the first layer's
// knife edges. So its refutation proves the query, and its witnesses mean nothing.
// Nothing for two networks, with exclusions, or where an input also meets a step or no monotone
// function.
std::optional<Query> cover_of(const Query& query);

// What a proof of the query must refute: itself, or if it is sampled its cover. Fails without one.
Query query_to_refute(const Query& query);

}  // namespace bnn
