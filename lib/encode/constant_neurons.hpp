#pragma once

#include "lib/circuit/circuit.hpp"

namespace bnn {

// The hidden neurons of the first two layers that have one value on all inputs, where the inputs
// are few enough to tell. Every other variable is left open.
std::optional<Assignment> constant_neurons(const Circuit& circuit);

}  // namespace bnn
