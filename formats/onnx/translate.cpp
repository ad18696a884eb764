#include "formats/onnx/translate.hpp"

#include <unordered_map>

#include "formats/onnx/element_type.hpp"
#include "formats/onnx/operator.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/control.hpp"

namespace bnn {
namespace {

using Symbols = std::unordered_map<std::string, Symbol>;
using Producers = std::unordered_map<std::string, int>;

const OnnxPort& only_input(const OnnxDocument& document) {
  std::vector<const OnnxPort*> inputs;
  for (const OnnxPort& port : document.inputs) {
    if (!document.initializers.contains(port.name)) inputs.push_back(&port);
  }
  if (inputs.size() != 1) {
    fail("the graph has {} inputs; export it with one input and with its parameters",
         inputs.size());
  }
  return *inputs[0];
}

ProgramBuilder start_program(const OnnxPort& input) try {
  if (!input.shape) fail("it has no shape; export the model with a fixed input size");
  Shape shape = *input.shape;
  if (shape.size() > 1 && shape[0] == kSymbolicSize) shape[0] = 1;
  if (std::count(shape.begin(), shape.end(), kSymbolicSize) > 0) {
    fail("only its batch size may be symbolic; export the model with a fixed input size");
  }
  const OnnxElement& type = element_type(input.type);
  if (type.is_integer()) return {shape, type.integers()};
  if (input.type != OnnxType::Float) fail("it is {}; export the model in float32", type.name);
  return {shape, std::nullopt};
} catch (const Error& error) {
  fail("input '{}': {}", printable_name(input.name), error.what());
}

Producers find_producers(const OnnxDocument& document, const Symbols& given) {
  Producers producers;
  for (int index = 0; index < document.nodes.size(); ++index) {
    for (const std::string& name : document.nodes[index].outputs) {
      if (!name.empty() && (given.contains(name) || !producers.emplace(name, index).second)) {
        fail("{}: its output '{}' is defined twice", origin_of(document.nodes[index]).label(),
             printable_name(name));
      }
    }
  }
  return producers;
}

// The nodes that `output` still needs, each after those that it reads: a depth-first search.
std::vector<int> needed_nodes(const OnnxDocument& document, const Producers& producers,
                              const Symbols& given, const std::string& output) {
  enum class Mark { New, Open, Done };
  std::vector<Mark> marks(document.nodes.size(), Mark::New);
  std::vector<int> order;
  std::vector<std::pair<int, int>> stack;  // a node, and how many of its inputs were visited
  const auto visit = [&](const std::string& name) {
    if (given.contains(name)) return;
    const auto producer = producers.find(name);
    if (producer == producers.end()) fail("nothing computes the tensor '{}'", printable_name(name));
    const int index = producer->second;
    if (marks[index] == Mark::Open) {
      fail("{}: it depends on its own output", origin_of(document.nodes[index]).label());
    }
    if (marks[index] == Mark::Done) return;
    marks[index] = Mark::Open;
    stack.emplace_back(index, 0);
  };
  for (visit(output); !stack.empty();) {
    const int index = stack.back().first;
    const int next = stack.back().second++;
    const auto& inputs = document.nodes[index].inputs;
    if (next == inputs.size()) {
      marks[index] = Mark::Done;
      order.push_back(index);
      stack.pop_back();
    } else if (!inputs[next].empty()) {
      visit(inputs[next]);
    }
  }
  return order;
}

void expand_node(Call call, Symbols& symbols) try {
  const Expansion expansion = find_expansion(call.node);
  if (expansion == nullptr) {
    fail("this operator{} is not supported; docs/exporting.md lists those that are",
         call.node.domain.empty() ? ""
                                  : " of the domain '" + printable_name(call.node.domain) + "'");
  }
  if (call.node.opset != 0) call.opset = call.node.opset;
  for (const std::string& name : call.node.inputs) {
    call.inputs.push_back(name.empty() ? nullptr : &symbols.at(name));
  }
  call.builder.begin(origin_of(call.node));
  if (!fold_wide_integers(call)) expansion(call);
  call.outputs.resize(call.node.outputs.size(), {.is_usable = false});
  for (int i = 0; i < call.outputs.size(); ++i) {
    if (!call.node.outputs[i].empty()) symbols[call.node.outputs[i]] = std::move(call.outputs[i]);
  }
} catch (const Error& error) {
  fail("{}: {}", origin_of(call.node).label(), error.what());
}

int find_output(const std::vector<OnnxPort>& outputs, const std::string& wanted) {
  std::vector<std::string> names;
  for (const OnnxPort& port : outputs) {
    if (port.name == wanted) return static_cast<int>(names.size());
    names.push_back("'" + printable_name(port.name) + "'");
  }
  const std::int64_t number = parse_integer(wanted.substr(wanted[0] == '#' ? 1 : 0)).value_or(-1);
  if (number >= 0 && number < std::ssize(outputs)) return static_cast<int>(number);
  fail(
      "the graph has no output '{}'; choose among {}, by name or by number from 0 (a file to write "
      "goes after -o)",
      printable_name(wanted), join(names, ", "));
}

}  // namespace

Translation translate(OnnxDocument document, const std::string& wanted) {
  // The opset follows the graph in the file, so a cut can take it and leave the rest whole.
  if (!document.opsets.contains("")) fail("the model names no ONNX opset; it may be cut short");
  const OnnxPort& input = only_input(document);
  ProgramBuilder builder = start_program(input);
  Symbols symbols{{input.name, {builder.input(), input.type}}};
  for (auto& [name, tensor] : document.initializers) {
    symbols[name] = parameter_symbol(builder, std::move(tensor));
  }
  const Producers producers = find_producers(document, symbols);
  const auto expand_output = [&](int number) -> const Symbol& {
    const std::string& name = document.outputs[number].name;
    for (const int index : needed_nodes(document, producers, symbols, name)) {
      throw_if_stopped();
      expand_node({builder, document.nodes[index], document.opsets.at("")}, symbols);
    }
    return symbols.at(name);
  };
  int chosen = wanted.empty() ? 0 : find_output(document.outputs, wanted);
  for (; chosen < document.outputs.size() && !expand_output(chosen).is_usable; ++chosen) {
    if (wanted.empty()) continue;
    fail("the output '{}' is not supported; choose one that holds class scores or a class",
         printable_name(document.outputs[chosen].name));
  }
  if (chosen == document.outputs.size()) {
    fail("the graph has no output that holds class scores or a class");
  }
  const Symbol& output = expand_output(chosen);
  const Shape& shape = output.value.shape;
  const TensorView sample = builder.input();
  if (shape.size() > 1 && sample.rank() > 1 && shape[0] > 1 && shape[0] == sample.shape[0] &&
      sample.shape.back() > 1) {
    fail("the batch size is fixed at {}; export the model with a batch size of 1 or a symbolic one",
         shape[0]);
  }
  Translation result{.signature = {input, document.outputs, chosen}};
  result.graph = std::move(builder).finish(output.value, output.head);
  result.graph.picks_from_softmax = output.picks_from_softmax;
  result.signature.input.shape = result.graph.input_shape;
  OnnxPort& port = result.signature.outputs[chosen];
  port.type = output.type;
  // A class index keeps the shape of its scores here, so the file's word stands for it.
  if (element_count(shape) == result.graph.output_count) port.shape = shape;
  return result;
}

}  // namespace bnn
