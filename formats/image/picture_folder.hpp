// A data set as a folder with a file for each image, and perhaps a folder for each class.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace bnn {

struct PictureFolder {
  explicit PictureFolder(std::filesystem::path path);

  // Whether the files lie in folders, which then stand for classes.
  bool has_classes() const { return files.front().has_parent_path(); }
  // A label for each file. A folder has the name of its class, or its number, or else its place
  // among all in the order of their names, which then become the `class_names`.
  std::vector<std::int64_t> labels(int class_count, std::vector<std::string>& class_names) const;

  std::filesystem::path folder;
  std::vector<std::filesystem::path> files;  // within it, in the order of their names
};

}  // namespace bnn
