#include "formats/onnx/read_onnx.hpp"

#include "formats/onnx/inline_calls.hpp"
#include "formats/onnx/translate.hpp"
#include "formats/stream/digest.hpp"
#include "formats/stream/input.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

namespace fs = std::filesystem;

// Links are followed first: a model from elsewhere must not make us read, or archive, other files.
fs::path find_side_file(const fs::path& model, const fs::path& location) {
  const std::string name = printable_name(location.string());
  const fs::path folder = fs::absolute(model).parent_path();
  const auto leaves = [](const fs::path& relative) {
    return relative.empty() || relative.is_absolute() || *relative.begin() == "..";
  };
  if (!leaves(location)) {
    std::error_code error;
    fs::path path = fs::canonical(folder / location, error);
    if (error || !fs::is_regular_file(path, error)) {
      fail("its side file '{}' is missing; keep it in the model's folder", name);
    }
    if (!leaves(path.lexically_relative(fs::canonical(folder, error)))) return path;
  }
  fail("its side file '{}' lies outside the model's folder, which is not allowed", name);
}

}  // namespace

OnnxModel read_onnx(const fs::path& path, const std::string& output) {
  return onnx_of_bytes(read_file(path, kLargestModelBytes), path, output);
}

OnnxModel onnx_of_bytes(std::string_view bytes, const fs::path& path, const std::string& output) {
  OnnxModel model{.source = {.file = {path, sha256(bytes)}}};
  std::map<fs::path, std::string> side_files;
  std::uint64_t room = kLargestModelBytes - bytes.size();
  const auto read_side_file = [&](const std::string& stated) -> std::string_view {
    const fs::path location = fs::path(stated).lexically_normal();
    auto entry = side_files.find(location);
    if (entry == side_files.end()) {
      entry = side_files.emplace(location, read_file(find_side_file(path, location), room)).first;
      room -= entry->second.size();
      model.source.side_files.push_back({location, sha256(entry->second)});
    }
    return entry->second;
  };
  try {
    auto [graph, signature] =
        translate(inline_calls(decode_onnx(bytes, read_side_file), read_side_file), output);
    if (!output.empty() && signature.chosen > 0) {
      model.source.output = signature.outputs[signature.chosen].name;
    }
    model.graph = std::move(graph);
    model.source.signature = std::move(signature);
  } catch (const Error& error) {
    fail("{}: {}", path.string(), error.what());
  }
  return model;
}

Model lower_onnx(const OnnxModel& onnx, InputDomain domain, KnifeEdges knife_edges,
                 Signs signs) try {
  return lower(onnx.graph, std::move(domain), knife_edges, signs);
} catch (const Error& error) {
  fail("{}: {}", onnx.source.file.path.string(), error.what());
}

Graph parse_onnx(std::string_view bytes) {
  const auto refuse_side_file = [](const std::string& location) -> std::string_view {
    fail("its side file '{}' is not available", printable_name(location));
  };
  return translate(inline_calls(decode_onnx(bytes, refuse_side_file), refuse_side_file)).graph;
}

}  // namespace bnn
