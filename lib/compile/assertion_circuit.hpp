// The goal of a query that is stated as assertions.
#pragma once

#include <vector>

#include "lib/compile/input_circuit.hpp"

namespace bnn {

// Adds a cut at every bound that the assertions put on an input.
void add_asserted_cuts(const Query& query, std::vector<InputUse>& uses);

Truth assertion_goal(Builder& builder, const Query& query, const std::vector<FreeInput>& inputs,
                     const std::vector<const NetworkCopy*>& copies);

}  // namespace bnn
