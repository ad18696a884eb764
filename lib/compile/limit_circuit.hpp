// A region's limits as constraints: one-hot groups, orders within a pair, and a patch.
#pragma once

#include <vector>

#include "lib/compile/input_circuit.hpp"

namespace bnn {

// Requires that the literals which hold lie fewer than `length` places apart. Gives splits that
// find those places by bisection, a list for each depth.
using Bisection = std::vector<std::vector<Lit>>;
void keep_together(Builder& builder, const std::vector<Lit>& lits, int length,
                   Bisection& bisection);
void add_splits(Circuit& circuit, const Bisection& bisection);

// The cuts that tell a group's values apart.
void add_group_cuts(const Limits& limits, std::vector<InputUse>& uses);

void add_limits(Builder& builder, const Query& query, const std::vector<FreeInput>& inputs);

}  // namespace bnn
