// Where two stages of one network part ways.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "lib/network/network.hpp"

namespace bnn {

struct NeuronDifference {
  int neuron = 0;
  std::array<std::string, 2> layers;
  std::array<int, 2> levels{};  // counted from the layer's lowest, as 0
};

// Layers and neurons are paired in order, for as long as they have the same numbers of neurons and
// of levels. Nothing if those agree on this input.
std::optional<NeuronDifference> first_difference(const Network& first, const Network& second,
                                                 const Point& input);

}  // namespace bnn
