// Holds a file's declarations to the model that they are used with.
#include "formats/image/array.hpp"
#include "formats/image/layout.hpp"
#include "formats/onnx/element_type.hpp"
#include "formats/vnnlib/vnnlib.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

// An integer type on another one would ask about other values than the graph has.
void check_type(const Vnnlib& file, const DeclaredTensor& tensor, const OnnxPort& port) {
  if (!tensor.is_integer() || tensor.type == port.type) return;
  fail("{}: it declares {} as {}, but the model's '{}' is {}; declare that type, or real",
       file.name, tensor.name, element_type(tensor.type).name, printable_name(port.name),
       element_type(port.type).name);
}

}  // namespace

void check_output_size(const Vnnlib& file, const DeclaredTensor& output, const Graph& graph) {
  if (output.size == graph.output_count) return;
  fail("{}: it declares {} outputs, but the model has {}; it was written for another model",
       file.name, output.size, graph.output_count);
}

void check_declaration(const Vnnlib& file, const DeclaredNetwork& network, const OnnxModel& model) {
  const Graph& graph = model.graph;
  const OnnxSignature& signature = model.source.signature;
  if (!shapes_agree(network.input.shape, graph.input_shape)) {
    fail("{}: it declares {} inputs, but the model takes {}; it was written for another model",
         file.name, shape_text(network.input.shape),
         shape_text(without_unit_axes(graph.input_shape)));
  }
  if (!network.input.onnx_name.empty() && network.input.onnx_name != signature.input.name) {
    fail("{}: it names the input '{}', but the model's is '{}'; correct the name", file.name,
         printable_name(network.input.onnx_name), printable_name(signature.input.name));
  }
  if (network.outputs.size() > 1 && network.output().onnx_name.empty() &&
      network.outputs.size() != signature.outputs.size()) {
    fail("{}: it has {} declare-output, but the model has {} outputs; declare each, in order",
         file.name, network.outputs.size(), signature.outputs.size());
  }
  check_output_size(file, network.output(), graph);
  check_type(file, network.input, signature.input);
  check_type(file, network.output(), signature.outputs[signature.chosen]);
}

}  // namespace bnn
