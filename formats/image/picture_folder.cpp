#include "formats/image/picture_folder.hpp"

#include <algorithm>
#include <set>

#include "formats/stream/input.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

PictureFolder::PictureFolder(std::filesystem::path path) : folder(std::move(path)) {
  namespace fs = std::filesystem;
  const std::set<std::string> endings = {".png", ".jpg", ".jpeg", ".bmp", ".pbm",
                                         ".pgm", ".ppm", ".pnm",  ".npy"};
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::follow_directory_symlink, error),
       end;
       entry != end; entry.increment(error)) {
    // Such as the ._name files that macOS leaves.
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (endings.contains(format_ending(entry->path())) && !entry->is_directory()) {
      files.push_back(entry->path().lexically_relative(folder));
    }
  }
  if (error) fail("{}: cannot read this folder: {}", folder.string(), error.message());
  if (files.empty())
    fail("{}: the folder holds no PNG, JPEG, BMP, PNM or .npy file", folder.string());
  std::ranges::sort(files);
  for (const fs::path& file : files) {
    if (file.has_parent_path() == has_classes()) continue;
    fail("{}: it lies beside folders of pictures; move it into its class's folder",
         (folder / (has_classes() ? file : files.front())).string());
  }
}

std::vector<std::int64_t> PictureFolder::labels(int class_count,
                                                std::vector<std::string>& class_names) const {
  std::vector<std::string> folders;
  for (const std::filesystem::path& file : files) {
    if (folders.empty() || folders.back() != *file.begin()) folders.push_back(*file.begin());
  }
  const bool numbered = std::ranges::all_of(
      folders, [](const std::string& name) { return parse_integer(name).has_value(); });
  if (class_names.empty() && !numbered) {
    if (folders.size() != class_count) {
      fail(
          "{}: it has {} folders of pictures, but the model has {} classes; give --class-names to "
          "say which is which",
          folder.string(), folders.size(), class_count);
    }
    class_names = folders;
  }
  std::vector<std::int64_t> all;
  for (const std::filesystem::path& file : files) {
    const std::string name = *file.begin();
    const auto named = std::ranges::find(class_names, name);
    if (named == class_names.end() && !numbered) {
      fail("{}: no class has this name{}", (folder / name).string(), suggestion(name, class_names));
    }
    all.push_back(named != class_names.end() ? named - class_names.begin()
                                             : parse_integer(name).value_or(0));
  }
  return all;
}

}  // namespace bnn
