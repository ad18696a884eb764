#include "tests/support/plain_network.hpp"

#include <random>

#include "formats/image/layout.hpp"
#include "formats/onnx/onnx_builder.hpp"

namespace bnn::test {

std::string plain_onnx(const PlainNetwork& network) {
  std::mt19937 random(network.seed);
  OnnxBuilder onnx(network.input_shape);
  const auto dense = [&](const std::string& input, int rows, int columns) {
    std::vector<float> weights(rows * columns), biases(columns);
    for (float& weight : weights) weight = random() % 2 == 0 ? 1 : -1;
    // They differ and are no integers, so no sum is 0 and no two outputs tie.
    for (int column = 0; column < columns; ++column) biases[column] = (1.0F + column) / 512;
    const std::string sums = onnx.node("MatMul", {input, onnx.constant({rows, columns}, weights)});
    return onnx.node("Add", {sums, onnx.constant({columns}, biases)});
  };
  std::string value = onnx.node("Sub", {OnnxBuilder::kInput, onnx.scalar(network.threshold)});
  if (!network.raw_inputs) value = onnx.node("Sign", {value});
  value =
      dense(onnx.node("Flatten", {value}), layout_of(network.input_shape).size(), network.hidden);
  value = dense(onnx.node("Sign", {value}), network.hidden, network.classes);
  if (!network.arg_max) return onnx.finish({value, Shape{1, network.classes}});
  value = onnx.node("ArgMax", {value}, {{"axis", std::int64_t{1}}});
  return onnx.finish({value, Shape{1, 1}, OnnxType::Int64});
}

std::string plain_images(int count) {
  std::mt19937 random(2);
  std::string text;
  for (int value = 1; value <= 16 * count; ++value) {
    text += std::to_string(120 + random() % 16) + (value % 16 == 0 ? "\n" : ",");
  }
  return text;
}

}  // namespace bnn::test
