// PNG, JPEG and BMP through stb. PNM is read here: stb lacks its text and bitmap forms.
#include <stb/stb_image.h>

#include <algorithm>
#include <cstring>

#include "formats/image/array.hpp"
#include "formats/io/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

constexpr std::int64_t kMostPixels = 1 << 24;

// stb fills in what is missing from these two formats without a word.
bool is_cut_off(std::string_view bytes) {
  if (bytes.starts_with("BM")) {
    std::uint32_t size = 0;
    if (bytes.size() >= 6) std::memcpy(&size, bytes.data() + 2, sizeof size);
    return bytes.size() < size;
  }
  return bytes.starts_with("\xFF\xD8") &&
         bytes.find("\xFF\xD9", bytes.rfind("\xFF\xDA")) == std::string_view::npos;
}

Array picture_of(const std::string& name, Shape shape, const std::vector<std::uint16_t>& values) {
  Array array = array_of(name, std::move(shape), 'u', values);
  array.picture = true;
  return array;
}

// The numbers of a PNM file's text, between which comments may stand.
class PnmText {
 public:
  explicit PnmText(DataFile& file) : name_(file.name()), rest_(file.all().substr(2)) {}

  std::int64_t number(std::int64_t largest, std::size_t most_digits = 9) {
    while (!rest_.empty() && (rest_.front() == '#' || trim(rest_.substr(0, 1)).empty())) {
      rest_.remove_prefix(rest_.front() == '#' ? std::min(rest_.find('\n'), rest_.size()) : 1);
    }
    std::string_view digits = rest_.substr(0, most_digits);
    digits = digits.substr(0, digits.find_first_not_of("0123456789"));
    const auto value = parse_integer(digits);
    if (!value || *value > largest) fail("{}: this PNM file is cut off or damaged", name_);
    rest_.remove_prefix(digits.size());
    return *value;
  }

  std::size_t remaining() const { return rest_.size(); }

 private:
  std::string name_;
  std::string_view rest_;
};

}  // namespace

Array read_picture(DataFile file) {
  const std::string_view bytes = file.all();
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const int size = static_cast<int>(bytes.size());
  int width = 0, height = 0, channels = 0;
  const bool readable = stbi_info_from_memory(data, size, &width, &height, &channels) != 0;
  if (readable && std::abs(std::int64_t{width} * height) > kMostPixels) {
    fail("{}: {}x{} pixels are past the limit of 2^24", file.name(), height, width);
  }
  const std::unique_ptr<stbi_us, decltype(&stbi_image_free)> pixels(
      readable && !is_cut_off(bytes)
          ? stbi_load_16_from_memory(data, size, &width, &height, &channels, 0)
          : nullptr,
      stbi_image_free);
  if (!pixels) fail("{}: cannot decode this picture; it is cut off or damaged", file.name());

  // An 8-bit value v arrives as 257 v, from stb or from a program that saved it in 16 bits.
  std::vector<std::uint16_t> values(pixels.get(), pixels.get() + width * height * channels);
  if (std::all_of(values.begin(), values.end(), [](int value) { return value % 257 == 0; })) {
    for (std::uint16_t& value : values) value /= 257;
  }
  return picture_of(file.name(), {height, width, channels}, values);
}

Array read_pnm(DataFile file) {
  const int form = file.first(2)[1] - '0';
  const bool bitmap = form % 3 == 1;
  PnmText text(file);
  const std::int64_t width = text.number(kMostPixels);
  const Shape shape = {text.number(kMostPixels / std::max<std::int64_t>(width, 1)), width,
                       form % 3 == 0 ? 3 : 1};
  const std::int64_t largest = bitmap ? 1 : text.number(0xFFFF);
  const std::int64_t count = element_count(shape, file.name());
  const std::uint64_t offset = file.all().size() - text.remaining() + 1;
  if (form > 4) {
    return {std::move(file), shape, {'u', largest > 255 ? 2 : 1, true}, offset, false, true};
  }

  const std::int64_t row_bytes = (width + 7) / 8;
  if (form == 4 && text.remaining() <= row_bytes * shape[0]) {
    fail("{}: this PNM file is cut off", file.name());
  }
  std::vector<std::uint16_t> values;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t column = i % width;
    const std::int64_t value =
        form == 4 ? file.all()[offset + i / width * row_bytes + column / 8] >> (7 - column % 8) & 1
                  : text.number(largest, bitmap ? 1 : 9);
    values.push_back(bitmap ? 255 * (1 - value) : value);  // in a bitmap, 1 is black
  }
  return picture_of(file.name(), shape, values);
}

}  // namespace bnn
