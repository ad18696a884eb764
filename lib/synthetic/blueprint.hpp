// A binarized network that we make ourselves, as plain lists of weights.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/base/types.hpp"

namespace bnn::synthetic {

struct Weight {
  std::int32_t column = 0;  // a unit of the layer before; in a convolution (channel, row, column)
  std::int32_t value = 0;
};

// Units are -1 or +1. A hidden neuron is +1 where its sum plus the bias is positive, and that is
// never 0, so every runtime agrees.
struct Neuron {
  std::vector<Weight> weights;
  float bias = 0;
};

// The units of a layer.
struct Grid {
  std::int64_t channels = 0, height = 1, width = 1;

  std::int64_t positions() const { return height * width; }
  std::int64_t size() const { return channels * positions(); }
};

struct Layer {
  std::vector<Neuron> neurons;  // of a convolution: one for each channel
  int kernel = 0;               // 0 for a dense layer; a convolution has no padding
  int stride = 1;

  std::int64_t columns_on(Grid before) const {
    return kernel == 0 ? before.size() : before.channels * kernel * kernel;
  }
  Grid grid_on(Grid before) const;
};

// An input of 0 is the unit -1. The last layer is dense and gives the outputs.
struct Blueprint {
  Grid input;
  std::vector<Layer> layers;

  Grid grid_before(std::size_t layer) const;
};

// The values of a layer's units on several inputs: unit u of sample s is at u * samples + s.
struct Batch {
  Grid grid;
  std::int64_t samples = 1;
  std::vector<std::int8_t> values;

  static Batch of(Grid grid, const Point& input);
};

// Without the bias, for each position and then each sample.
std::vector<std::int32_t> sums_of(const Layer& layer, const Neuron& neuron, const Batch& before);
// Adds a neuron's units to the batch of its layer.
void append_signs(std::span<const std::int32_t> sums, float bias, Batch& batch);
// What each layer reads on this input: the input's units, and then those of each hidden layer.
std::vector<Batch> units_at(const Blueprint& network, const Point& input);

}  // namespace bnn::synthetic
