#pragma once

#include "formats/onnx/document.hpp"

namespace bnn {

inline constexpr int kMostOnnxNodes = 100'000;

// Replaces each call of a local function, and each of FINN's partitions, by its nodes.
OnnxDocument inline_calls(OnnxDocument document, const SideFileReader& read_side_file);

}  // namespace bnn
