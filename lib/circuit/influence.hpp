#pragma once

#include <vector>

#include "lib/circuit/circuit.hpp"

namespace bnn {

// For each variable of a choice, the literal that leans towards the goal; the strongest first.
std::vector<Lit> inputs_by_influence(const Circuit& circuit);

}  // namespace bnn
