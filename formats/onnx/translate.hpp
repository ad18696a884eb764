#pragma once

#include "formats/onnx/document.hpp"
#include "lib/graph/graph.hpp"

namespace bnn {

inline constexpr int kMostOnnxNodes = 100'000;

// Expands the nodes that the outputs depend on, in whatever order the file lists them.
Graph translate(OnnxDocument document);

}  // namespace bnn
