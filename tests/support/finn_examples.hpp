// A small model for each operator of QONNX and FINN, with its result worked out by hand.
#pragma once

#include <string>
#include <vector>

#include "tests/support/onnx_chain.hpp"

namespace bnn::test {

inline constexpr const char* kHardwareDomain = "finn.custom_op.fpgadataflow";

struct FinnExample {
  OnnxChain chain;
  std::vector<float> outputs;
  std::vector<float> input;  // if empty, 1, 2, 3, ...
};

std::vector<FinnExample> finn_examples();

}  // namespace bnn::test
