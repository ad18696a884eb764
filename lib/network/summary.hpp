// What a person wants to know of an integer network.
#pragma once

#include "lib/network/network.hpp"

namespace bnn {

struct LayerSummary {
  int constant_neurons = 0;
  int most_steps = 0;  // of one neuron
  Interval values;     // of its units
  Interval weights;
};

// One for each layer, then one for the head.
std::vector<LayerSummary> summarize_layers(const Network& network);

// A step that rounding decides, for the neurons of one layer that have it.
struct KnifeEdge {
  int layer = 0;
  std::vector<int> neurons;
  Interval sums;  // those in doubt lie here; in a Threshold layer they are input values
};

std::vector<KnifeEdge> list_knife_edges(const Network& network);

// The logits that rounding can change.
std::vector<int> inexact_logits(const Network& network);

}  // namespace bnn
