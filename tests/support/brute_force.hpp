// The answers to small queries, by brute force on the float graph.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "lib/graph/program.hpp"
#include "lib/query/region.hpp"

namespace bnn::test {

struct Truth {
  std::int64_t region = 0;
  std::int64_t witnesses = 0;
  std::int64_t patterns = 0;            // distinct binarized patterns; not with exclusions
  std::optional<std::int64_t> optimum;  // where there is a witness and a centre to measure from
};

Truth brute_force(const Query& query);

std::vector<float> logits_at(const Model& model, const Point& point);

// Each weight of a layer whose rows have one size of weight each, as its instruction and place.
std::vector<std::pair<int, int>> flippable_weights(const Program& program);

}  // namespace bnn::test
