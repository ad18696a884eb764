// NumPy's .npz: a zip file of .npy files, of which one holds the images and another their labels.
#include <archive.h>
#include <archive_entry.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "formats/image/data_set.hpp"
#include "formats/image/layout.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

using NamedArrays = std::map<std::string, std::string>;

NamedArrays unzip_arrays(DataFile& file) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> zip(archive_read_new(),
                                                                   archive_read_free);
  const auto expect = [&](bool success) {
    if (!success) fail("{}: the .npz file is cut off or damaged", file.name());
  };
  archive_read_support_format_zip_seekable(zip.get());
  expect(archive_read_open_memory(zip.get(), file.all().data(), file.all().size()) == ARCHIVE_OK);
  NamedArrays arrays;
  std::uint64_t total = 0;
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(zip.get(), &entry)) != ARCHIVE_EOF;) {
    expect(status >= ARCHIVE_WARN);
    const char* path = archive_entry_pathname(entry);
    const std::string name = path != nullptr ? path : "";
    if (!name.ends_with(".npy")) continue;
    std::string& bytes = arrays[name.substr(0, name.size() - 4)];
    std::array<char, 1 << 16> block;
    while (const la_ssize_t size = archive_read_data(zip.get(), block.data(), block.size())) {
      expect(size > 0);
      bytes.append(block.data(), size);
      total += size;
      if (total > kMostDataBytes) fail("{}: larger than the limit of 1 GiB; split it", file.name());
    }
  }
  if (arrays.empty()) fail("{}: this zip file holds no .npy array; unpack it", file.name());
  return arrays;
}

// Empty for an array that holds no plain numbers, such as names.
Shape shape_in(const std::string& bytes) try {
  constexpr std::size_t kHeader = 1 << 16;
  Shape shape = read_npy(DataFile("", bytes.substr(0, kHeader))).shape;
  element_count(shape, "");
  return shape;
} catch (const Error&) {
  return {};
}

bool holds_entries(Shape shape, std::int64_t size) {
  while (element_count(shape, "") > size) shape.erase(shape.begin());
  return !shape.empty() && element_count(shape, "") == size;
}

bool names_labels(const std::string& name) {
  const std::string lower = lower_case(name);
  const auto has = [&](const char* part) { return lower.find(part) != std::string::npos; };
  return lower == "y" || lower.starts_with("y_") || lower.ends_with("_y") || has("label") ||
         has("target");
}

// The one array that passes or, as of x_train and x_test, the one for testing.
template <typename Test>
std::optional<std::string> pick_array(const NamedArrays& arrays, const std::string& file,
                                      Test fits) {
  std::vector<std::string> names, tests;
  for (const auto& [name, bytes] : arrays) {
    if (!fits(name, shape_in(bytes))) continue;
    names.push_back(name);
    if (lower_case(name).find("test") != std::string::npos) tests.push_back(name);
  }
  if (names.empty()) return std::nullopt;
  if (names.size() == 1) return names.front();
  if (tests.size() == 1) return tests.front();
  fail("{}: the arrays {} all fit; save the one that you mean on its own", file,
       excerpt(join(names, ", ")));
}

}  // namespace

Array read_npz(DataFile file, const Wanted& wanted) {
  NamedArrays arrays = unzip_arrays(file);
  const auto open = [&](const std::string& name) {
    return DataFile(file.name() + ":" + name, std::move(arrays.extract(name).mapped()));
  };
  const auto labels_for = [&](std::int64_t count, bool by_name) {
    return pick_array(arrays, file.name(), [&](const std::string& name, const Shape& shape) {
      const bool fits = shape == Shape{count} || shape == Shape{count, 1} ||
                        shape == Shape{count, wanted.class_count};
      return fits && (!by_name || names_labels(name));
    });
  };
  const std::int64_t size = element_count(wanted.shape, file.name());
  const std::optional<std::string> chosen =
      arrays.size() == 1 ? arrays.begin()->first
      : wanted.role == Wanted::Role::Labels
          ? labels_for(size, false)
          : pick_array(arrays, file.name(), [&](const std::string& name, const Shape& shape) {
              return !names_labels(name) && holds_entries(shape, size);
            });
  if (!chosen)
    fail("{}: none of its arrays has the shape {}", file.name(),
         shape_text(without_unit_axes(wanted.shape)));
  Array array = read_npy(open(*chosen));
  array.member = *chosen;
  if (wanted.role != Wanted::Role::Inputs || !wanted.with_labels) return array;
  const std::int64_t count = element_count(array.shape, file.name()) / size;
  if (const auto labels = labels_for(count, true))
    array.labels = read_labels(open(*labels), count, wanted.class_count);
  return array;
}

}  // namespace bnn
