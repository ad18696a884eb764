// The headers of NumPy's .npy files and of IDX files, in which MNIST comes.
#include "formats/image/array.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

constexpr std::size_t kMostAxes = 32;
constexpr std::uint64_t kMostHeaderBytes = 1 << 20;

// What follows `key` in the header, which is a Python dictionary.
std::string_view header_value(std::string_view header, std::string_view key,
                              const std::string& name) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) fail("{}: its .npy header lacks '{}'", name, key);
  return trim(header.substr(colon + 1));
}

ElementType npy_type(std::string_view value, const std::string& name) {
  const std::string_view code =
      value.empty() ? value : value.substr(1, value.find(value[0], 1) - 1);
  const std::string known = " b1 u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8 ";
  if (code.size() != 3 || known.find(fmt::format(" {} ", code.substr(1))) == std::string::npos) {
    fail("{}: its dtype {} is no plain number; save it with .astype('uint8') or 'float32'", name,
         excerpt(split(value, ',').front()));
  }
  return {code[1] == 'b' ? 'u' : code[1], code[2] - '0', code[0] == '>'};
}

Shape npy_shape(std::string_view value, const std::string& name) {
  const std::size_t end = value.find(')');
  if (!value.starts_with('(') || end == std::string_view::npos) {
    fail("{}: the shape in its .npy header is damaged", name);
  }
  Shape shape;
  for (const std::string_view piece : split(value.substr(1, end - 1), ',')) {
    if (piece.empty()) continue;
    const auto axis = parse_integer(piece);
    if (!axis || shape.size() == kMostAxes)
      fail("{}: the shape in its .npy header is damaged", name);
    shape.push_back(*axis);
  }
  return shape;
}

std::string_view header_bytes(DataFile& file, std::uint64_t count) {
  if (count > kMostHeaderBytes) fail("{}: the length of its header is damaged", file.name());
  const std::string_view bytes = file.first(count);
  if (bytes.size() < count) fail("{}: the file is cut off in its header", file.name());
  return bytes;
}

}  // namespace

Array read_npy(DataFile file) {
  constexpr std::uint64_t kLengthOffset = 8;
  const std::string name = file.name();
  const int length_size = header_bytes(file, kLengthOffset + 4)[6] == 1 ? 2 : 4;
  Array array{std::move(file), {1}, {'u', length_size}, kLengthOffset};
  const auto length = static_cast<std::uint64_t>(array.elements(0, 1).front());
  array.offset = kLengthOffset + length_size + length;
  const std::string_view header = header_bytes(array.file, array.offset).substr(kLengthOffset);
  array.type = npy_type(header_value(header, "descr", name), name);
  array.shape = npy_shape(header_value(header, "shape", name), name);
  array.column_major = header_value(header, "fortran_order", name).starts_with("True");
  array.fractional = array.type.kind == 'f';
  return array;
}

Array read_idx(DataFile file) {
  const std::string_view magic = header_bytes(file, 4);
  // The type codes run from 8 to 14, without 10.
  const std::size_t code = std::string_view("\x08\x09\x0B\x0C\x0D\x0E").find(magic[2]);
  const auto axes = static_cast<unsigned char>(magic[3]);
  if (code == std::string_view::npos || axes == 0 || axes > kMostAxes) {
    fail("{}: it starts like an IDX file, but is none; save it as PNG or .npy", file.name());
  }
  const std::uint64_t offset = header_bytes(file, 4 + 4 * axes).size();
  Array array{std::move(file), {axes}, {'u', 4, true}, 4};
  const std::vector<double> shape = array.elements(0, axes);
  array.shape.assign(shape.begin(), shape.end());
  array.type = {"uiiiff"[code], "112448"[code] - '0', true};
  array.offset = offset;
  array.fractional = array.type.kind == 'f';
  return array;
}

}  // namespace bnn
