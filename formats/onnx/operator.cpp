#include "formats/onnx/operator.hpp"

#include "formats/onnx/element_type.hpp"

namespace bnn {
namespace {

// Slice's "to the end" is the largest int64. Cut to this, it still is, and nothing overflows.
constexpr std::int64_t kFarthest = 1 << 30;

std::int64_t within_reach(std::int64_t value) { return std::clamp(value, -kFarthest, kFarthest); }

}  // namespace

Origin origin_of(const OnnxNode& node) {
  const bool unnamed = node.name.empty() && !node.outputs.empty();
  return {printable_name(unnamed ? node.outputs[0] : node.name), printable_name(node.kind)};
}

Expansion find_expansion(const OnnxNode& node) {
  static const OperatorTable qonnx = qonnx_operators(), channels_last = channels_last_operators(),
                             hardware = hardware_operators();
  static const OperatorTable standard = [] {
    OperatorTable all = elementwise_operators();
    for (auto table : {shape_operators, layout_operators, sum_operators, head_operators}) {
      all.merge(table());
    }
    return all;
  }();
  const std::string& domain = node.domain;
  std::string_view kind = node.kind;
  if (domain.empty() && standard.contains(kind)) return standard.at(kind);
  const bool is_qonnx = domain == "qonnx.custom_op.general" || domain == "finn.custom_op.general" ||
                        domain == "onnx.brevitas" || domain == "finn" || domain.empty();
  if (is_qonnx && qonnx.contains(kind)) return qonnx.at(kind);
  if (domain.ends_with(".custom_op.channels_last") && channels_last.contains(kind))
    return channels_last.at(kind);
  if (domain != "finn" && !domain.starts_with("finn.custom_op.fpgadataflow")) return nullptr;
  for (const std::string_view ending : {"_Batch", "_hls", "_rtl"}) {
    if (kind.ends_with(ending)) kind.remove_suffix(ending.size());
  }
  return hardware.contains(kind) ? hardware.at(kind) : nullptr;
}

Symbol parameter_symbol(ProgramBuilder& builder, OnnxTensor tensor) {
  if (tensor.type == OnnxType::String) return {.is_usable = false};
  Symbol symbol{builder.parameter(std::move(tensor.shape), std::move(tensor.values)), tensor.type};
  if (!tensor.wide.empty()) symbol.wide = std::make_shared<const Integers>(std::move(tensor.wide));
  return symbol;
}

const Symbol& Call::symbol(int index) const {
  if (!has_input(index)) fail("its input {} is missing", index + 1);
  if (!inputs[index]->is_usable) {
    fail("it reads '{}', which is text or an output that is not supported",
         printable_name(node.inputs[index]));
  }
  return *inputs[index];
}

const TensorView& Call::input(int index) const {
  const Symbol& found = symbol(index);
  if (found.head != Head::Logits) {
    fail("it computes with the result of Softmax, ArgMax or TopK, which must come last");
  }
  const OnnxElement& type = element_type(found.type);
  if (!type.is_integer() && found.type != OnnxType::Float) {
    fail("it computes in {}; export the model in float32", type.name);
  }
  return found.value;
}

const TensorView& Call::constant_input(int index) const {
  if (!builder.is_constant(input(index))) {
    fail("its input '{}' must be constant", printable_name(node.inputs[index]));
  }
  return input(index);
}

float Call::scalar_input(int index) const {
  const auto values = builder.values(constant_input(index));
  if (values.size() != 1 || std::isnan(values[0])) {
    fail("its input '{}' must be a single number", printable_name(node.inputs[index]));
  }
  return values[0];
}

Integers Call::integer_input(int index) const {
  Integers result;
  builder.reserve(constant_input(index).shape);
  for (const float value : builder.values(constant_input(index))) {
    const bool is_far = std::fabs(value) >= kFarthest;
    if (value != std::trunc(value) || (std::fabs(value) > 0x1p24F && !is_far)) {
      fail("its input '{}' must hold integers up to 2^24", printable_name(node.inputs[index]));
    }
    result.push_back(is_far ? std::copysign(kFarthest, value) : value);
  }
  return result;
}

std::int64_t Call::integer(const std::string& name, std::int64_t otherwise) const {
  return has(name) ? within_reach(attribute<std::int64_t>(name)) : otherwise;
}

float Call::number(const std::string& name, float otherwise) const {
  return has(name) ? attribute<float>(name) : otherwise;
}

std::string Call::text(const std::string& name, const std::string& otherwise) const {
  return has(name) ? printable_name(attribute<std::string>(name)) : otherwise;
}

Integers Call::integers(const std::string& name, const Integers& otherwise) const {
  Integers values = has(name) ? attribute<Integers>(name) : otherwise;
  for (std::int64_t& value : values) value = within_reach(value);
  return values;
}

Integers Call::repeated(const std::string& name, std::size_t count, std::int64_t otherwise) const {
  const bool is_list = has(name) && std::holds_alternative<Integers>(node.attributes.at(name));
  Integers values = is_list ? integers(name, {}) : Integers(count, integer(name, otherwise));
  if (values.size() != count) fail("its attribute '{}' must hold {} numbers", name, count);
  return values;
}

Symbol Call::standard(const std::string& kind, const std::vector<TensorView>& operands,
                      OnnxAttributes attributes) const {
  OnnxNode part{
      .kind = kind, .inputs = node.inputs, .outputs = {""}, .attributes = std::move(attributes)};
  part.inputs.resize(operands.size());
  std::vector<Symbol> symbols(operands.size());
  Call call{builder, part, opset};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    symbols[i].value = operands[i];
    call.inputs.push_back(&symbols[i]);
  }
  find_expansion(part)(call);
  return call.outputs[0];
}

std::optional<Integers> Call::list(const std::string& name, int index) const {
  if (has_input(index)) return integer_input(index);
  return has(name) ? std::optional(integers(name, {})) : std::nullopt;
}

void Call::give_number(TensorView value, OnnxType type) {
  if (const OnnxElement& element = element_type(type); element.is_integer()) {
    const Range allowed = element.integers();
    if (hull(allowed, builder.bounds(value)) != allowed) {
      fail("its {} result may leave the range {} to {}; compute in float32 instead", element.name,
           allowed.low, allowed.high);
    }
  }
  give(std::move(value), type);
}

int checked_axis(std::int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) fail("axis {} is outside a tensor of rank {}", axis, rank);
  return axis < 0 ? axis + rank : axis;
}

TensorView along_axis(const TensorView& parameter, const TensorView& data, int axis) {
  if (parameter.size() == 1) return reshaped(parameter, {});
  axis = checked_axis(axis, data.rank());
  if (parameter.size() != data.shape[axis]) {
    fail("a parameter has {} values for the {} channels of the shape {}", parameter.size(),
         data.shape[axis], shape_label(data.shape));
  }
  Shape shape(data.rank() - axis, 1);
  shape[0] = parameter.size();
  return reshaped(parameter, shape);
}

}  // namespace bnn
