// From the plain goal to the circuit's. The two compare logits in different ways, so their parts
// are not matched one for one: each plain part is shown to imply whatever holds in all its cases.
#pragma once

#include "lib/proof/derive/images.hpp"

namespace bnn::proof {

// The neurons have their images. Afterwards the circuit's goal propagates, if it does follow.
void link_goal(Prover& prover, const DefinedCircuit& circuit, Images& images);

}  // namespace bnn::proof
