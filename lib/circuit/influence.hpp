#pragma once

#include <span>
#include <vector>

#include "lib/circuit/circuit.hpp"

namespace bnn {

// For each aim and each variable of a choice, the phase that favours the aim; the strongest first.
using PhaseLists = std::vector<std::vector<Lit>>;
PhaseLists inputs_by_influence(const Circuit& circuit, const std::vector<Lit>& aims);

}  // namespace bnn
