// An outside solver cannot be asked again when its model lies on a knife edge. But one change
// fewer mostly moves the neuron off the edge, and often leaves a witness.
#pragma once

#include <optional>

#include "lib/circuit/legend.hpp"
#include "lib/query/witness.hpp"

namespace bnn {

// A witness in every reading that is the model with one input unchanged. It tries only a few.
std::optional<Witness> witness_near(const Query& query, const Legend& legend,
                                    const Assignment& model);

}  // namespace bnn
