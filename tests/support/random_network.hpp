// Seeded small ONNX networks with the awkward cases: negative and zero scales, tied outputs,
// thresholds on reachable sums, convolutions, pooling and several levels.
#pragma once

#include <cstdint>
#include <string>

#include "lib/base/types.hpp"

namespace bnn::test {

struct NetworkRecipe {
  int height = 2, width = 2;  // the input has shape (1, 1, height, width)
  Interval range{0, 3};       // the unscaled integers that it is made for
  int logits = 3;
  bool raw_inputs = false;    // the first layer sums the inputs themselves
  bool inexact_sums = false;  // some weights are like 0.37, which brings knife edges
  bool qonnx = true;          // QONNX operators may occur
  bool float_parts = false;   // so may real weights, shortcuts, means and layers without a step
};

// The bytes of an ONNX file. The seed picks the layers, their spellings and the head.
std::string random_onnx(std::uint64_t seed, const NetworkRecipe& recipe);

}  // namespace bnn::test
