// Weights that a fault in the hardware's memory can flip. A graph's weights are numbered through
// all of its sums, row by row.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "lib/graph/program.hpp"
#include "lib/network/model.hpp"

namespace bnn {

std::int32_t first_weight_of(const Program& program, const Instruction& sum);

// Those of the rows that may flip, ascending and without the zeros.
std::vector<std::int32_t> binary_weights(const Network& network);

struct WeightPlace {
  std::string node;
  int output = 0;  // the neuron, or a convolution's channel
  int input = 0;   // within what that output reads
};
WeightPlace locate_weight(const Graph& graph, std::int32_t weight);

// The model whose graph has these weights negated, lowered afresh.
Model with_flipped_weights(const Model& model, std::span<const std::int32_t> weights);

}  // namespace bnn
