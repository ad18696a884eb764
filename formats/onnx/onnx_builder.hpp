// Writes ONNX models node by node.
#pragma once

#include "formats/onnx/document.hpp"

namespace bnn {

// Every function that adds a tensor returns its name.
class OnnxBuilder {
 public:
  static constexpr const char* kInput = "input";

  explicit OnnxBuilder(Shape input_shape, int opset = 13);

  std::string constant(Shape shape, std::vector<float> values, OnnxType type = OnnxType::Float);
  std::string scalar(float value) { return constant({}, {value}); }
  std::string integers(const std::vector<std::int64_t>& values);
  // The node has the name of its output, such as "Gemm_3".
  std::string node(const std::string& kind, std::vector<std::string> inputs,
                   OnnxAttributes attributes = {}, const std::string& domain = "");
  // Gives the last node one more output.
  std::string next_output();

  OnnxDocument& document() { return document_; }
  // The bytes of the file.
  std::string finish(OnnxPort output) const;

 private:
  OnnxDocument document_;
};

}  // namespace bnn
