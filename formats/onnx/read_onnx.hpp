#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "formats/onnx/document.hpp"
#include "lib/network/model.hpp"

namespace bnn {

inline constexpr std::uint64_t kLargestModelBytes = 1 << 30;  // unpacked, with the side files

struct HashedFile {
  std::filesystem::path path;
  std::string sha256;  // of the unpacked content
};

// Where a model came from. Side files hold external data; their paths are relative to the model.
struct ModelSource {
  HashedFile file;
  std::vector<HashedFile> side_files;
  std::string output;  // the name of the chosen output; empty for the default
  OnnxSignature signature;
  std::shared_ptr<const std::string> bytes;  // of a model that was given in memory
};

struct OnnxModel {
  Graph graph;
  ModelSource source;
};

// `output` is a graph output's name, or else its number from 0; "#1" is a number even where an
// output is named "1". Empty stands for the first that holds class scores or a class.
OnnxModel read_onnx(const std::filesystem::path& path, const std::string& output = "");

// The same for the content of the file at `path`.
OnnxModel onnx_of_bytes(std::string_view bytes, const std::filesystem::path& path,
                        const std::string& output = "");

// lower(), with the model's path in its refusals.
Model lower_onnx(const OnnxModel& onnx, InputDomain domain, KnifeEdges knife_edges,
                 Signs signs = Signs::Fixed);

// For a model in memory, which can have no side files.
Graph parse_onnx(std::string_view bytes);

}  // namespace bnn
