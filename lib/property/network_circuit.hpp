// One copy of a network's hidden layers as gates.
#pragma once

#include <vector>

#include "lib/circuit/builder.hpp"
#include "lib/network/network.hpp"

namespace bnn {

// What a network needs to know about one of its inputs.
struct InputUse {
  bool raw = false;              // its very value
  std::vector<InputValue> cuts;  // whether it has reached these
};

// Adds this network's needs to those already there.
void add_input_uses(const Network& network, bool exact_edges, std::vector<InputUse>& uses);

// The network's units on the given inputs.
struct NetworkCopy {
  const Network* network = nullptr;
  std::vector<Value> units;
};

NetworkCopy add_network(Builder& builder, const Network& network, std::vector<Value> inputs,
                        int copy, bool exact_edges);

}  // namespace bnn
