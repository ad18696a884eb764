#pragma once

#include "lib/circuit/circuit.hpp"

namespace bnn {

// Shannon expansion: copies what depends on the knife edges once for each way that they can go, and
// asks that the goal hold in every copy, or in some. No edge's variable is read afterwards.
void expand_edges(Circuit& circuit, bool in_every_copy);

}  // namespace bnn
