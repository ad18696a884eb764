// PBM, PGM and PPM, as text or binary. stb lacks half of these forms, and ignores maxval.
#include <algorithm>
#include <cmath>

#include "formats/image/picture.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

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

  // One blank ends the header of a binary file.
  std::string_view raster() const { return rest_.substr(rest_.empty() ? 0 : 1); }

 private:
  std::string name_;
  std::string_view rest_;
};

std::vector<std::uint16_t> binary_samples(const std::string& name, std::string_view bytes,
                                          const Shape& shape, int bits) {
  const std::int64_t row_samples = shape[1] * shape[2], row_bytes = (row_samples * bits + 7) / 8;
  if (std::ssize(bytes) < row_bytes * shape[0]) fail("{}: this PNM file is cut off", name);
  std::vector<std::uint16_t> samples;
  for (std::int64_t row = 0; row < shape[0]; ++row) {
    const auto* start = reinterpret_cast<const unsigned char*>(&bytes[row * row_bytes]);
    for (std::int64_t i = 0; i < row_samples; ++i) {
      if (bits == 1) samples.push_back(start[i / 8] >> (7 - i % 8) & 1);
      if (bits == 8) samples.push_back(start[i]);
      if (bits == 16) samples.push_back(start[2 * i] << 8 | start[2 * i + 1]);
    }
  }
  return samples;
}

}  // namespace

Array read_pnm(DataFile file) {
  const std::string& name = file.name();
  const int form = file.first(2)[1] - '0';
  const bool bitmap = form % 3 == 1;
  PnmText text(file);
  const std::int64_t width = text.number(kMostPixels);
  const Shape shape = picture_shape(name, text.number(kMostPixels), width, form % 3 == 0 ? 3 : 1);
  const std::int64_t maxval = bitmap ? 1 : text.number(0xFFFF);
  const std::int64_t count = element_count(shape, name);
  const bool deep = maxval > 0xFF;
  std::vector<std::uint16_t> samples;
  if (form > 3) samples = binary_samples(name, text.raster(), shape, bitmap ? 1 : 8 << int{deep});
  while (std::ssize(samples) < count) samples.push_back(text.number(maxval, bitmap ? 1 : 9));

  std::string eight_bits, sixteen_bits;
  for (const int sample : samples) {
    if (sample > maxval || maxval == 0) refuse_picture(name, "a value does not fit its maxval");
    // In a bitmap, 1 is black.
    const double brightness = bitmap ? 1 - sample : sample / static_cast<double>(maxval);
    eight_bits += static_cast<char>(std::lrint(brightness * 0xFF));
    if (!deep) continue;
    const auto value = std::lrint(brightness * 0xFFFF);
    sixteen_bits += {static_cast<char>(value >> 8), static_cast<char>(value)};
  }
  return deep ? deep_picture_of(name, shape, std::move(sixteen_bits), std::move(eight_bits))
              : picture_of(name, shape, std::move(eight_bits));
}

}  // namespace bnn
