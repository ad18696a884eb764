// What every image and data format is read into, and the readers.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/stream/input.hpp"
#include "lib/base/types.hpp"

namespace bnn {

inline constexpr std::uint64_t kMostDataBytes = 1ULL << 30;

// A file that is read only as far as it is needed, or bytes in memory.
class DataFile {
 public:
  explicit DataFile(const std::filesystem::path& path);
  DataFile(std::string name, std::string bytes);

  const std::string& name() const { return name_; }
  // Fewer at the end of the file. The view lasts until the next call.
  std::string_view first(std::uint64_t count);
  std::string_view all() { return first(kMostDataBytes + 1); }
  // Reads a packed file on to its checksum. One that is to hold too many bytes is refused unread.
  void check_if_packed(std::uint64_t promised_bytes);

 private:
  void refuse_past_limit(std::uint64_t size) const;

  std::string name_, bytes_;
  std::unique_ptr<InputFile> rest_;
};

struct ElementType {
  char kind = 'u';  // NumPy's letter: 'u', 'i' or 'f'
  int size = 1;
  bool big_endian = false;
};

// Numbers in their stored form, decoded on demand.
struct Array {
  DataFile file;
  Shape shape;
  ElementType type;
  std::uint64_t offset = 0;  // of the first element
  bool column_major = false;
  bool picture = false;              // the shape is (height, width, channels)
  bool fractional = false;           // stored as floats, or written with a decimal point
  std::vector<std::int64_t> labels;  // of its entries, where the file has them too
  std::vector<std::string> columns;  // a table's header over its values, in lower case
  std::vector<int> lines;            // where a table's rows are
  std::string member;                // its name in an .npz file
  // What a 16-bit picture holds for a range within 0..255, if that differs.
  std::unique_ptr<Array> in_eight_bits;

  // `count` elements from position `start` in row-major order.
  std::vector<double> elements(std::int64_t start, std::int64_t count);
};

// What the reader of a file needs to know about its use.
struct Wanted {
  enum class Role { Inputs, Mask, Labels };

  Role role = Role::Inputs;
  Shape shape;  // the model's input shape; for labels, their number
  int class_count = 2;
  std::vector<std::string>
      names;                // of the inputs; a table with a header may have them in any order
  bool with_labels = true;  // without, those beside the inputs need not be classes
};

// The number of elements; a shape past the size limit is refused under `name`.
std::int64_t element_count(const Shape& shape, std::string_view name);
// Such as "28x28".
std::string shape_text(const Shape& shape);

// Tells the format by the file's first bytes.
Array read_array(DataFile file, const Wanted& wanted);

Array read_npy(DataFile file);
Array read_npz(DataFile file, const Wanted& wanted);
Array read_idx(DataFile file);
Array read_table(DataFile file, const Wanted& wanted);

template <typename Value>
Array array_of(const std::string& name, Shape shape, char kind, const std::vector<Value>& values) {
  std::string bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value));
  return {DataFile(name, std::move(bytes)), std::move(shape), {kind, sizeof(Value)}};
}

}  // namespace bnn
