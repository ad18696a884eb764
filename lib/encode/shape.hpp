// What the default encoding needs to know of a circuit as a whole.
#pragma once

#include <vector>

#include "lib/circuit/circuit.hpp"

namespace bnn {

struct CircuitShape {
  explicit CircuitShape(const Circuit& circuit);

  // By variable number: a hidden neuron, or something that one depends on.
  std::vector<bool> is_hidden;
  // What the rest of the circuit is a function of, ascending: the open neurons of the first layer
  // where they are fewer than the free variables, and else those.
  std::vector<Var> cut;
  bool cuts_at_neurons = false;
  // The gates' fan-ins and bounds are so small that unary sums beat adders.
  bool is_sparse = true;
};

}  // namespace bnn
