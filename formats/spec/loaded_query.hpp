#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "formats/onnx/read_onnx.hpp"
#include "lib/query/query.hpp"

namespace bnn {

struct Vnnlib;

// A query with what is needed to store it and load it again.
struct LoadedQuery {
  Query query;
  KnifeEdges knife_edges = KnifeEdges::All;
  ModelSource model;
  std::optional<ModelSource> other;
  std::vector<std::int64_t> indices;          // of the images in their data set
  std::vector<std::filesystem::path> inputs;  // every file that was read
  std::shared_ptr<const Vnnlib> vnnlib;       // the declarations, if it was read from such a file
  std::string image_name;                     // of the file that holds the images
  // The option's radius, where it went to the features that have none of their own.
  std::optional<double> shared_radius;
  std::optional<double> salient;  // the fraction that the mask was narrowed to

  // Makes it the first model, or else the second, and notes its files.
  void add_model(const ModelSource& source, std::shared_ptr<const Model> lowered) {
    (query.model ? other.emplace() : model) = source;
    (query.model ? query.other : query.model) = std::move(lowered);
    inputs.push_back(source.file.path);
    for (const HashedFile& file : source.side_files)
      inputs.push_back(source.file.path.parent_path() / file.path);
  }
};

}  // namespace bnn
