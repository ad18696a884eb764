#pragma once

#include "formats/onnx/document.hpp"
#include "lib/graph/graph.hpp"

namespace bnn {

struct Translation {
  Graph graph;
  OnnxSignature signature;
};

// Expands the nodes that one output depends on, in whatever order the file lists them. `wanted` is
// as for read_onnx.
Translation translate(OnnxDocument document, const std::string& wanted = "");

}  // namespace bnn
