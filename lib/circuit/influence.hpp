// Influence is the slope of an aim in the circuit's mean field; no input is ever tried.
#pragma once

#include <vector>

#include "lib/circuit/circuit.hpp"

namespace bnn {

// For each aim, by variable number. Each input variable leaves its origin with the given chance.
std::vector<std::vector<float>> influences(const Circuit& circuit, const std::vector<Lit>& aims,
                                           float change);

// For each aim and each variable of a choice, the phase that favours the aim; the strongest first.
using PhaseLists = std::vector<std::vector<Lit>>;
PhaseLists inputs_by_influence(const Circuit& circuit, const std::vector<Lit>& aims);

}  // namespace bnn
