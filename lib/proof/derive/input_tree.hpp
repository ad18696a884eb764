// A refutation that branches on the inputs alone, the most influential first: enumeration, cut
// short wherever propagation has a conflict. It suits dense networks with few free bits.
#pragma once

#include "lib/circuit/circuit.hpp"
#include "lib/search/cut/refutation_log.hpp"

namespace bnn::proof {

// False if the circuit has a model.
bool refute_by_inputs(const Circuit& circuit, search::RefutationLog& log);

}  // namespace bnn::proof
