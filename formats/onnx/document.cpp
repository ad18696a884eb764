#include "formats/onnx/document.hpp"

#include <onnx/onnx_pb.h>

#include <charconv>

#include "formats/onnx/element_type.hpp"
#include "lib/base/error.hpp"
#include "lib/graph/builder.hpp"

namespace bnn {
namespace {

// The typed fields hold each element, or each pair of 4-bit ones, in the low bytes of an entry.
template <typename Field>
std::string low_bytes(const Field& field, std::size_t width) {
  std::string bytes;
  for (const auto& entry : field) bytes.append(reinterpret_cast<const char*>(&entry), width);
  return bytes;
}

std::string typed_bytes(const onnx::TensorProto& tensor, const OnnxElement& type) {
  const std::size_t width = (type.bits + 7) / 8;
  if (type.code == OnnxType::Float) return low_bytes(tensor.float_data(), width);
  if (type.code == OnnxType::Double) return low_bytes(tensor.double_data(), width);
  if (type.code == OnnxType::Int64) return low_bytes(tensor.int64_data(), width);
  if (type.code == OnnxType::UInt32 || type.code == OnnxType::UInt64) {
    return low_bytes(tensor.uint64_data(), width);
  }
  return low_bytes(tensor.int32_data(), width);
}

std::string_view external_bytes(const onnx::TensorProto& tensor, std::size_t size,
                                const SideFileReader& read_side_file) {
  std::string location;
  std::size_t offset = 0;
  for (const auto& entry : tensor.external_data()) {
    const std::string& text = entry.value();
    if (entry.key() == "location") location = text;
    if (entry.key() != "offset" && entry.key() != "length") continue;
    const char* end = text.data() + text.size();
    const auto read = std::from_chars(text.data(), end, entry.key() == "offset" ? offset : size);
    if (read.ec != std::errc() || read.ptr != end) {
      fail("its external {} '{}' is not a number", entry.key(), printable_name(text));
    }
  }
  const std::string_view content = read_side_file(location);
  if (offset > content.size() || size > content.size() - offset) {
    fail("it lies past the end of the side file '{}', which is cut short or from another export",
         printable_name(location));
  }
  return content.substr(offset, size);
}

OnnxTensor decode_tensor(const onnx::TensorProto& tensor,
                         const SideFileReader& read_side_file) try {
  if (tensor.data_type() == onnx::TensorProto::STRING) return {{0}, {}, OnnxType::String};
  const Shape shape{tensor.dims().begin(), tensor.dims().end()};
  const OnnxElement& type = element_type(static_cast<OnnxType>(tensor.data_type()));
  const std::size_t count = element_count(shape);
  if (tensor.data_location() == onnx::TensorProto::EXTERNAL) {
    const auto bytes = external_bytes(tensor, (count * type.bits + 7) / 8, read_side_file);
    return unpack_tensor(bytes, type.code, shape);
  }
  if (tensor.has_raw_data()) return unpack_tensor(tensor.raw_data(), type.code, shape);
  return unpack_tensor(typed_bytes(tensor, type), type.code, shape);
} catch (const Error& error) {
  fail("tensor '{}': {}", printable_name(tensor.name()), error.what());
}

// Old files leave the attribute's type out, so the filled field decides. Subgraphs and lists of
// strings read as empty lists: no supported operator has them.
OnnxAttribute decode_attribute(const onnx::AttributeProto& attribute,
                               const SideFileReader& read_side_file) {
  using Proto = onnx::AttributeProto;
  const auto is = [&](Proto::AttributeType type, bool filled) {
    return attribute.type() == type || (attribute.type() == Proto::UNDEFINED && filled);
  };
  if (is(Proto::INT, attribute.has_i())) return std::int64_t{attribute.i()};
  if (is(Proto::FLOAT, attribute.has_f())) return attribute.f();
  if (is(Proto::STRING, attribute.has_s())) return attribute.s();
  if (is(Proto::TENSOR, attribute.has_t())) return decode_tensor(attribute.t(), read_side_file);
  if (is(Proto::FLOATS, attribute.floats_size() > 0)) {
    return std::vector<float>(attribute.floats().begin(), attribute.floats().end());
  }
  return std::vector<std::int64_t>(attribute.ints().begin(), attribute.ints().end());
}

std::string standard_domain(const std::string& domain) { return domain == "ai.onnx" ? "" : domain; }

// ONNX 1.13 added this field, which older protobuf classes do not know.
std::vector<onnx::AttributeProto> default_attributes(const onnx::FunctionProto& function) {
  constexpr int kFieldNumber = 11;
  google::protobuf::UnknownFieldSet fields;
  fields.ParseFromString(function.SerializeAsString());
  std::vector<onnx::AttributeProto> defaults;
  for (int i = 0; i < fields.field_count(); ++i) {
    const auto& field = fields.field(i);
    if (field.number() != kFieldNumber ||
        field.type() != google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED)
      continue;
    if (!defaults.emplace_back().ParseFromString(field.length_delimited())) {
      fail("the function '{}' is damaged", printable_name(function.name()));
    }
  }
  return defaults;
}

OnnxNode decode_node(const onnx::NodeProto& node, const SideFileReader& read_side_file) {
  OnnxNode result{.name = node.name(),
                  .kind = node.op_type(),
                  .domain = standard_domain(node.domain()),
                  .inputs = {node.input().begin(), node.input().end()},
                  .outputs = {node.output().begin(), node.output().end()}};

  for (const auto& attribute : node.attribute()) {
    if (attribute.ref_attr_name().empty()) {
      result.attributes[attribute.name()] = decode_attribute(attribute, read_side_file);
    } else {
      result.references[attribute.name()] = attribute.ref_attr_name();
    }
  }
  return result;
}

// What a model and a function have in common.
template <typename Opsets, typename Nodes>
OnnxDocument decode_body(const Opsets& opsets, const Nodes& nodes,
                         const SideFileReader& read_side_file) {
  OnnxDocument body;
  for (const auto& opset : opsets) body.opsets[standard_domain(opset.domain())] = opset.version();
  for (const auto& node : nodes) body.nodes.push_back(decode_node(node, read_side_file));
  return body;
}

OnnxFunction decode_function(const onnx::FunctionProto& proto,
                             const SideFileReader& read_side_file) {
  OnnxFunction function{{.kind = proto.name(), .domain = standard_domain(proto.domain())},
                        decode_body(proto.opset_import(), proto.node(), read_side_file)};
  for (const std::string& name : proto.input()) function.body.inputs.push_back({name});
  for (const std::string& name : proto.output()) function.body.outputs.push_back({name});
  for (const onnx::AttributeProto& attribute : default_attributes(proto)) {
    function.call.attributes[attribute.name()] = decode_attribute(attribute, read_side_file);
  }
  return function;
}

OnnxPort decode_port(const onnx::ValueInfoProto& port) {
  const auto& tensor = port.type().tensor_type();
  OnnxPort result{.name = port.name(), .type = static_cast<OnnxType>(tensor.elem_type())};
  if (!tensor.has_shape()) return result;
  result.shape.emplace();
  for (const auto& size : tensor.shape().dim()) {
    result.shape->push_back(size.dim_value() > 0 ? size.dim_value() : kSymbolicSize);
  }
  return result;
}

void encode_tensor(const OnnxTensor& tensor, onnx::TensorProto& proto) {
  proto.mutable_dims()->Add(tensor.shape.begin(), tensor.shape.end());
  proto.set_data_type(static_cast<int>(tensor.type));
  proto.set_raw_data(pack_elements(tensor));
}

void encode_attribute(const OnnxAttribute& attribute, onnx::AttributeProto& proto) {
  using Proto = onnx::AttributeProto;
  if (const auto* integer = std::get_if<std::int64_t>(&attribute)) {
    proto.set_type(Proto::INT);
    proto.set_i(*integer);
  } else if (const auto* number = std::get_if<float>(&attribute)) {
    proto.set_type(Proto::FLOAT);
    proto.set_f(*number);
  } else if (const auto* text = std::get_if<std::string>(&attribute)) {
    proto.set_type(Proto::STRING);
    proto.set_s(*text);
  } else if (const auto* integers = std::get_if<std::vector<std::int64_t>>(&attribute)) {
    proto.set_type(Proto::INTS);
    proto.mutable_ints()->Add(integers->begin(), integers->end());
  } else if (const auto* numbers = std::get_if<std::vector<float>>(&attribute)) {
    proto.set_type(Proto::FLOATS);
    proto.mutable_floats()->Add(numbers->begin(), numbers->end());
  } else {
    proto.set_type(Proto::TENSOR);
    encode_tensor(std::get<OnnxTensor>(attribute), *proto.mutable_t());
  }
}

void encode_node(const OnnxNode& node, onnx::NodeProto& proto) {
  proto.set_name(node.name);
  proto.set_op_type(node.kind);
  proto.set_domain(node.domain);
  for (const std::string& input : node.inputs) proto.add_input(input);
  for (const std::string& output : node.outputs) proto.add_output(output);
  for (const auto& [name, attribute] : node.attributes) {
    onnx::AttributeProto& entry = *proto.add_attribute();
    entry.set_name(name);
    encode_attribute(attribute, entry);
  }
  for (const auto& [name, reference] : node.references) {
    onnx::AttributeProto& entry = *proto.add_attribute();
    entry.set_name(name);
    entry.set_ref_attr_name(reference);
  }
}

void encode_port(const OnnxPort& port, onnx::ValueInfoProto& proto) {
  proto.set_name(port.name);
  auto& tensor = *proto.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(static_cast<int>(port.type));
  if (!port.shape) return;
  auto& shape = *tensor.mutable_shape();
  for (const std::int64_t size : *port.shape) {
    size == kSymbolicSize ? shape.add_dim()->set_dim_param("batch")
                          : shape.add_dim()->set_dim_value(size);
  }
}

}  // namespace

OnnxDocument decode_onnx(std::string_view bytes, const SideFileReader& read_side_file) {
  const google::protobuf::LogSilencer silencer;
  onnx::ModelProto model;
  if (!model.ParseFromArray(bytes.data(), bytes.size()) || !model.has_graph()) {
    fail("not an ONNX model, or one that is cut short; export or download it again");
  }
  onnx::GraphProto& graph = *model.mutable_graph();
  if (graph.sparse_initializer_size() > 0) fail("sparse initializers are not supported");
  OnnxDocument document = decode_body(model.opset_import(), graph.node(), read_side_file);
  for (const auto& port : graph.input()) document.inputs.push_back(decode_port(port));
  for (const auto& port : graph.output()) document.outputs.push_back(decode_port(port));
  for (auto& tensor : *graph.mutable_initializer()) {
    if (!document.initializers.emplace(tensor.name(), decode_tensor(tensor, read_side_file))
             .second) {
      fail("two initializers are named '{}'", printable_name(tensor.name()));
    }
    tensor = onnx::TensorProto();  // the next tensor can reuse its memory
  }
  for (const auto& function : model.functions()) {
    document.functions.push_back(decode_function(function, read_side_file));
  }
  return document;
}

std::string encode_onnx(const OnnxDocument& document) {
  onnx::ModelProto model;
  model.set_ir_version(7);
  model.set_producer_name("bnn2cnf");
  for (const auto& [domain, version] : document.opsets) {
    auto& opset = *model.add_opset_import();
    opset.set_domain(domain);
    opset.set_version(version);
  }
  onnx::GraphProto& graph = *model.mutable_graph();
  graph.set_name("network");
  for (const OnnxPort& port : document.inputs) encode_port(port, *graph.add_input());
  for (const OnnxPort& port : document.outputs) encode_port(port, *graph.add_output());
  for (const auto& [name, tensor] : document.initializers) {
    onnx::TensorProto& proto = *graph.add_initializer();
    proto.set_name(name);
    encode_tensor(tensor, proto);
  }
  for (const OnnxNode& node : document.nodes) encode_node(node, *graph.add_node());
  for (const auto& [call, body] : document.functions) {
    onnx::FunctionProto& function = *model.add_functions();
    function.set_name(call.kind);
    function.set_domain(call.domain);
    for (const OnnxPort& port : body.inputs) function.add_input(port.name);
    for (const OnnxPort& port : body.outputs) function.add_output(port.name);
    for (const OnnxNode& node : body.nodes) encode_node(node, *function.add_node());
  }
  return model.SerializeAsString();
}

std::string printable_name(std::string_view name) {
  constexpr std::size_t kLongest = 200;
  std::string text(name.substr(0, kLongest));
  std::replace_if(
      text.begin(), text.end(), [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return name.size() > kLongest ? text + "..." : text;
}

}  // namespace bnn
