// Seeded queries on random networks, and their answers by brute force on the float graph.
#pragma once

#include <cstdint>
#include <optional>

#include "lib/query/region.hpp"

namespace bnn::test {

// Draws the network, norm, budget, mask, target, tie rule and exclusions. It neither minimizes
// nor counts, and has no knife edges unless asked.
Query random_query(std::uint64_t seed, Property property, bool inexact_sums = false);

struct Truth {
  std::int64_t region = 0;
  std::int64_t witnesses = 0;
  std::int64_t patterns = 0;            // distinct binarized patterns; not with exclusions
  std::optional<std::int64_t> optimum;  // where there is a witness and a centre to measure from
};

Truth brute_force(const Query& query);

}  // namespace bnn::test
