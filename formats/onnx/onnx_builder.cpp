#include "formats/onnx/onnx_builder.hpp"

namespace bnn {

OnnxBuilder::OnnxBuilder(Shape input_shape, int opset) {
  document_.opsets[""] = opset;
  document_.inputs.push_back({kInput, std::move(input_shape)});
}

std::string OnnxBuilder::constant(Shape shape, std::vector<float> values, OnnxType type) {
  std::string name = "constant_" + std::to_string(document_.initializers.size());
  document_.initializers[name] = {std::move(shape), std::move(values), type};
  return name;
}

std::string OnnxBuilder::integers(const std::vector<std::int64_t>& values) {
  return constant({static_cast<std::int64_t>(values.size())}, {values.begin(), values.end()},
                  OnnxType::Int64);
}

std::string OnnxBuilder::node(const std::string& kind, std::vector<std::string> inputs,
                              OnnxAttributes attributes, const std::string& domain) {
  std::string name = kind + "_" + std::to_string(document_.nodes.size());
  document_.opsets.emplace(domain, 1);
  document_.nodes.push_back({name, kind, domain, std::move(inputs), {name}, std::move(attributes)});
  return name;
}

std::string OnnxBuilder::next_output() {
  OnnxNode& last = document_.nodes.back();
  return last.outputs.emplace_back(last.name + "_" + std::to_string(last.outputs.size()));
}

std::string OnnxBuilder::finish(OnnxPort output) const {
  OnnxDocument whole = document_;
  whole.outputs.push_back(std::move(output));
  return encode_onnx(whole);
}

}  // namespace bnn
