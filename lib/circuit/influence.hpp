#pragma once

#include <span>
#include <vector>

#include "lib/circuit/circuit.hpp"

namespace bnn {

// For each variable of a choice, the phase that favours the goal; the strongest first.
std::vector<Lit> inputs_by_influence(const Circuit& circuit);
// The same for other literals than the goal.
std::vector<std::vector<Lit>> inputs_by_influence(const Circuit& circuit,
                                                  std::span<const Lit> aims);

}  // namespace bnn
