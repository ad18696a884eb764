#pragma once

#include "lib/base/random.hpp"
#include "lib/synthetic/blueprint.hpp"

namespace bnn::synthetic {

// A network with the same outputs on every input. Each hidden threshold is split over two layers,
// and then the neurons are permuted and some have their sign flipped. With fan-ins of at least 3,
// the two networks share no gate.
Blueprint disguised_twin(const Blueprint& network, Random& random);

}  // namespace bnn::synthetic
