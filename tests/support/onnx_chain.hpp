#pragma once

#include "formats/onnx/onnx_builder.hpp"
#include "formats/onnx/read_onnx.hpp"

namespace bnn::test {

// A model whose every node reads the one before it first.
class OnnxChain {
 public:
  explicit OnnxChain(Shape input_shape, int opset = 13) : onnx(std::move(input_shape), opset) {}

  OnnxChain& then(const std::string& kind, const std::vector<OnnxTensor>& constants = {},
                  OnnxAttributes attributes = {}, const std::string& domain = "") {
    std::vector inputs{last};
    for (const OnnxTensor& tensor : constants) {
      inputs.push_back(onnx.constant(tensor.shape, tensor.values, tensor.type));
    }
    last = onnx.node(kind, inputs, std::move(attributes), domain);
    return *this;
  }
  OnnxChain& with(const std::string& kind, float operand) { return then(kind, {{{}, {operand}}}); }
  // +1 from zero up, and -1 below.
  OnnxChain& binarize() { return with("GreaterOrEqual", 0).then("Where", {{{}, {1}}, {{}, {-1}}}); }
  OnnxChain& dense(std::int64_t rows, const std::vector<float>& weights,
                   const std::vector<float>& bias = {}) {
    std::vector<OnnxTensor> constants{{{rows, std::ssize(weights) / rows}, weights}};
    if (!bias.empty()) constants.push_back({{rows}, bias});
    return then("Gemm", constants, {{"transB", std::int64_t{1}}});
  }
  OnnxChain& batch_norm(float scale, float shift, float mean, float variance) {
    return then("BatchNormalization",
                {{{1}, {scale}}, {{1}, {shift}}, {{1}, {mean}}, {{1}, {variance}}});
  }

  std::string bytes() const { return onnx.finish({last}); }
  Graph graph() const { return parse_onnx(bytes()); }

  OnnxBuilder onnx;
  std::string last = OnnxBuilder::kInput;
};

}  // namespace bnn::test
