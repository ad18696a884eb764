#include "formats/image/array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "formats/image/picture.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

constexpr std::size_t kReadStep = 1 << 16;

double from_half_float(std::uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 0x1F);
  const auto fraction = static_cast<double>(bits & 0x3FF);
  if (exponent == 0x1F) return std::numeric_limits<double>::quiet_NaN();
  const double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  return (bits & 0x8000) != 0 ? -size : size;
}

double decode_element(const char* bytes, ElementType type) {
  std::uint64_t bits = 0;
  for (int place = 0; place < type.size; ++place) {
    const int byte = type.big_endian ? place : type.size - 1 - place;
    bits = bits << 8 | static_cast<unsigned char>(bytes[byte]);
  }
  if (type.kind == 'u') return static_cast<double>(bits);
  if (type.kind == 'i') {
    const int spare = 64 - 8 * type.size;
    return static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare);
  }
  if (type.size == 2) return from_half_float(bits);
  if (type.size == 4) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

std::int64_t column_major_position(const Shape& shape, std::int64_t position) {
  std::int64_t moved = 0;
  for (auto axis = shape.rbegin(); axis != shape.rend(); ++axis) {
    moved = moved * *axis + position % *axis;
    position /= *axis;
  }
  return moved;
}

// For the formats whose elements are read on demand.
Array checked(Array array) {
  const std::int64_t count = element_count(array.shape, array.file.name());
  array.file.check_if_packed(array.offset + count * array.type.size);
  return array;
}

}  // namespace

DataFile::DataFile(const std::filesystem::path& path)
    : name_(path.string()), rest_(std::make_unique<InputFile>(path)) {}

DataFile::DataFile(std::string name, std::string bytes)
    : name_(std::move(name)), bytes_(std::move(bytes)) {}

std::string_view DataFile::first(std::uint64_t count) {
  while (rest_ && bytes_.size() < count) {
    const std::size_t known = bytes_.size();
    bytes_.resize(known + kReadStep);
    bytes_.resize(known + rest_->read({bytes_.data() + known, kReadStep}));
    if (bytes_.size() == known) rest_.reset();
    refuse_past_limit(bytes_.size());
  }
  return std::string_view(bytes_).substr(0, count);
}

void DataFile::check_if_packed(std::uint64_t promised_bytes) {
  if (!rest_ || !rest_->is_packed()) return;
  refuse_past_limit(promised_bytes);
  // Growing would copy it again and again. A damaged header must not reserve much.
  constexpr std::uint64_t kMostReserved = 1 << 26;
  bytes_.reserve(std::min(promised_bytes, kMostReserved) + 2 * kReadStep);
  std::array<char, kReadStep> surplus;
  for (std::uint64_t seen = first(promised_bytes).size(); rest_; refuse_past_limit(seen)) {
    const std::size_t size = rest_->read(surplus);
    if (size == 0) rest_.reset();
    seen += size;
  }
}

void DataFile::refuse_past_limit(std::uint64_t size) const {
  if (size > kMostDataBytes) fail("{}: larger than the limit of 1 GiB; split it", name_);
}

std::vector<double> Array::elements(std::int64_t start, std::int64_t count) {
  const std::int64_t end = column_major ? element_count(shape, file.name()) : start + count;
  const std::uint64_t needed = offset + end * type.size;
  const std::string_view bytes = file.first(needed);
  if (bytes.size() < needed) {
    fail("{}: the file is cut off; its header promises {} values", file.name(), shape_text(shape));
  }
  std::vector<double> values(count);
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t position =
        column_major ? column_major_position(shape, start + i) : start + i;
    values[i] = decode_element(bytes.data() + offset + position * type.size, type);
  }
  return values;
}

std::int64_t element_count(const Shape& shape, std::string_view name) {
  std::int64_t count = 1;
  for (const std::int64_t axis : shape) {
    if (axis <= 0) fail("{}: it holds no values (its shape is {})", name, shape_text(shape));
    if (axis > kMostDataBytes / count) {
      fail("{}: its shape {} is past the limit of 2^30 values; split it", name, shape_text(shape));
    }
    count *= axis;
  }
  return count;
}

std::string shape_text(const Shape& shape) {
  return shape.empty() ? "1" : excerpt(fmt::to_string(fmt::join(shape, "x")));
}

Array read_array(DataFile file, const Wanted& wanted) {
  using namespace std::string_view_literals;
  const std::string start(file.first(16));
  const bool binary = start.find('\0') != std::string::npos;
  if (start.empty()) fail("{}: the file is empty", file.name());
  if (start.starts_with("\x93NUMPY")) return checked(read_npy(std::move(file)));
  if (start.starts_with("\0\0"sv)) return checked(read_idx(std::move(file)));
  if (start.starts_with("PK\3\4")) return read_npz(std::move(file), wanted);
  if (start.starts_with("\x89PNG")) return read_png(std::move(file));
  if (start.starts_with("\xFF\xD8")) return read_jpeg(std::move(file));
  if (start.starts_with("BM") && binary) return read_bmp(std::move(file));
  if (start.size() > 3 && start[0] == 'P' && start[1] >= '1' && start[1] <= '6' &&
      trim(start.substr(2, 1)).empty() && start[3] != 'P') {
    return read_pnm(std::move(file));
  }
  if (binary && !start.starts_with("\xFF\xFE") && !start.starts_with("\xFE\xFF")) {
    fail("{}: not a PNG, JPEG, PNM, BMP, .npy, IDX or CSV file; save it as one", file.name());
  }
  return read_table(std::move(file), wanted);
}

}  // namespace bnn
