#include "formats/onnx/inline_calls.hpp"

#include <filesystem>
#include <utility>

#include "formats/onnx/operator.hpp"

namespace bnn {
namespace {

constexpr int kDeepestCall = 64;
constexpr std::int64_t kMostInlinedBytes = 1 << 30;

bool is_partition(const OnnxNode& node) {
  return !node.domain.empty() &&
         (node.kind == "StreamingDataflowPartition" || node.kind == "GenericPartition");
}

std::int64_t bytes_of(const OnnxAttributes& attributes) {
  std::size_t bytes = 0;
  for (const auto& [name, attribute] : attributes) {
    bytes += sizeof(attribute) + name.size();
    std::visit(
        [&]<typename Value>(const Value& value) {
          if constexpr (std::is_same_v<Value, OnnxTensor>) {
            bytes += 4 * value.values.size() + 8 * value.wide.size();
          } else if constexpr (!std::is_arithmetic_v<Value>) {
            bytes += value.size() * sizeof(value[0]);
          }
        },
        attribute);
  }
  return static_cast<std::int64_t>(bytes);
}

class Inliner {
 public:
  Inliner(OnnxDocument document, const SideFileReader& read_side_file)
      : document_(std::move(document)), read_side_file_(read_side_file) {
    for (const OnnxFunction& function : document_.functions) {
      if (functions_.emplace(key_of(function.call), &function).second) continue;
      fail("runtimes disagree on the overloads of the function '{}'; inline them with onnx.inliner",
           printable_name(function.call.kind));
    }
  }

  OnnxDocument run() && {
    for (OnnxNode& node : std::exchange(document_.nodes, {})) add(std::move(node), 0);
    return std::move(document_);
  }

 private:
  using Key = std::pair<std::string, std::string>;
  static Key key_of(const OnnxNode& node) { return {node.domain, node.kind}; }

  void add(OnnxNode node, int depth) {
    if (++nodes_ > kMostOnnxNodes)
      fail("the graph has over {} nodes, which is the limit", kMostOnnxNodes);
    if (depth > kDeepestCall)
      fail("its functions or partitions nest over {} deep, or call themselves", kDeepestCall);
    // An exporter may define an operator of QONNX by a stub, so what we know comes first.
    const auto function = functions_.find(key_of(node));
    if (is_partition(node)) {
      add_body(node, read_partition(node), "", depth);
    } else if (function != functions_.end() && find_expansion(node) == nullptr) {
      const auto& [call, body] = *function->second;
      spend(bytes_of(call.attributes));
      node.attributes.insert(call.attributes.begin(), call.attributes.end());
      add_body(node, body, origin_of(node).name + "/", depth);
    } else {
      document_.nodes.push_back(std::move(node));
    }
  }

  // FINN states a path on the machine that built the model, in a folder beside the parent.
  OnnxDocument read_partition(const OnnxNode& node) try {
    const auto attribute = node.attributes.find("model");
    const auto* stated =
        attribute == node.attributes.end() ? nullptr : std::get_if<std::string>(&attribute->second);
    if (stated == nullptr) fail("its attribute 'model' is missing");
    const std::filesystem::path path = *stated;
    std::string_view bytes;
    try {
      bytes = read_side_file_(path.parent_path().filename() / path.filename());
    } catch (const Error&) {
      bytes = read_side_file_(path.filename());
    }
    spend(std::ssize(bytes));
    return decode_onnx(bytes, read_side_file_);
  } catch (const Error& error) {
    fail("{}: {}", origin_of(node).label(), error.what());
  }

  void add_body(const OnnxNode& call, const OnnxDocument& body, const std::string& name_prefix,
                int depth) {
    const std::string prefix = fmt::format("call {}/", nodes_);
    std::map<std::string, std::string> arguments{{"", ""}};
    std::size_t given = 0;
    for (const OnnxPort& port : body.inputs) {
      if (body.initializers.contains(port.name)) continue;
      arguments[port.name] = given < call.inputs.size() ? call.inputs[given] : "";
      spend(std::ssize(arguments[port.name]) + std::ssize(port.name) + 64);
      ++given;
    }
    if (call.inputs.size() > given || call.outputs.size() > body.outputs.size()) {
      fail("{}: it has more inputs or outputs than what it calls", origin_of(call).label());
    }
    const auto renamed = [&](const std::string& name) {
      std::string outer = arguments.contains(name) ? arguments.at(name) : prefix + name;
      spend(std::ssize(outer) + 64);
      return outer;
    };
    for (const auto& [name, tensor] : body.initializers) {
      spend(4 * std::ssize(tensor.values));
      if (!document_.initializers.emplace(renamed(name), tensor).second) {
        fail("two initializers are named '{}'", printable_name(renamed(name)));
      }
    }
    for (OnnxNode node : body.nodes) {
      node.name = name_prefix + origin_of(node).name;
      if (body.opsets.contains("")) node.opset = body.opsets.at("");
      for (std::string& name : node.inputs) name = renamed(name);
      for (std::string& name : node.outputs) name = renamed(name);
      spend(bytes_of(node.attributes) + std::ssize(node.kind) + std::ssize(node.domain));
      for (const auto& [name, reference] : std::exchange(node.references, {})) {
        if (!call.attributes.contains(reference)) continue;
        OnnxAttributes passed{{name, call.attributes.at(reference)}};
        spend(bytes_of(passed));
        node.attributes.merge(passed);
      }
      add(std::move(node), depth + 1);
    }
    for (std::size_t i = 0; i < call.outputs.size(); ++i) {
      add({origin_of(call).name,
           "Identity",
           "",
           {renamed(body.outputs[i].name)},
           {call.outputs[i]}},
          depth);
    }
  }

  void spend(std::int64_t bytes) {
    bytes_left_ -= bytes;
    if (bytes_left_ < 0)
      fail("its functions and partitions unfold to over 1 GiB, which is the limit");
  }

  OnnxDocument document_;
  const SideFileReader& read_side_file_;
  std::map<Key, const OnnxFunction*> functions_;
  int nodes_ = 0;
  std::int64_t bytes_left_ = kMostInlinedBytes;
};

}  // namespace

OnnxDocument inline_calls(OnnxDocument document, const SideFileReader& read_side_file) {
  return Inliner(std::move(document), read_side_file).run();
}

}  // namespace bnn
