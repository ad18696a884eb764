#pragma once

#include <vector>

#include "lib/circuit/circuit.hpp"

namespace bnn {

// The choices' variables, those that move the goal most first.
std::vector<Var> inputs_by_influence(const Circuit& circuit);

}  // namespace bnn
