// A dense network without surprises, for tests of everything around the compiler.
#pragma once

#include <cstdint>
#include <string>

#include "lib/base/types.hpp"

namespace bnn::test {

struct PlainNetwork {
  Shape input_shape = {1, 1, 4, 4};
  float threshold = 127.5F;  // of every input
  int hidden = 12;
  int classes = 3;
  bool raw_inputs = false;  // the first layer sums the inputs less the threshold
  bool arg_max = false;
  std::uint32_t seed = 1;
};

// The bytes of an ONNX file.
std::string plain_onnx(const PlainNetwork& network = {});

// Images for the default network as CSV rows. Every value lies within 8 of the threshold.
std::string plain_images(int count);

}  // namespace bnn::test
