#include <stb/stb_image.h>

#include <boost/endian/conversion.hpp>
#include <cstdlib>

#include "formats/image/picture.hpp"

namespace bnn {

namespace {

// Where the header's fields start.
constexpr std::size_t kBmpFileSize = 2, kBmpHeaderSize = 14, kBmpDepth = 28, kBmpMethod = 30,
                      kBmpGreenMask = 58;

std::uint32_t bmp_field(std::string_view bytes, std::size_t start) {
  if (bytes.size() < start + 4) return 0;
  return boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(&bytes[start]));
}

// With 16 bits for a pixel, stb fills each byte by repeating its bits, and Pillow by scaling them.
void rescale_short_samples(std::string_view bytes, std::string& samples) {
  if (bmp_field(bytes, kBmpHeaderSize) < 40 || (bmp_field(bytes, kBmpDepth) & 0xFFFF) != 16) return;
  const std::uint32_t green =
      bmp_field(bytes, kBmpMethod) == 0 ? 0x3E0 : bmp_field(bytes, kBmpGreenMask);
  if (green != 0x3E0 && green != 0x7E0) return;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const int bits = i % 3 == 1 && green == 0x7E0 ? 6 : 5;
    const int level = static_cast<unsigned char>(samples[i]) >> (8 - bits);
    samples[i] = static_cast<char>(level * 255 / ((1 << bits) - 1));
  }
}

}  // namespace

Array read_bmp(DataFile file) {
  const std::string_view bytes = file.all();
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const int size = static_cast<int>(bytes.size());
  // stb fills in what is missing without a word.
  if (bytes.size() < bmp_field(bytes, kBmpFileSize)) refuse_picture(file.name(), "it ends early");
  int width = 0, height = 0, channels = 0;
  if (stbi_info_from_memory(data, size, &width, &height, &channels) == 0) {
    refuse_picture(file.name(), "no BMP header of a known kind");
  }
  Shape shape = picture_shape(file.name(), std::abs(std::int64_t{height}),
                              std::abs(std::int64_t{width}), channels);
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
      stbi_load_from_memory(data, size, &width, &height, &channels, channels), stbi_image_free);
  if (!pixels) refuse_picture(file.name(), "no BMP pixels of a known kind");
  std::string samples(pixels.get(), pixels.get() + element_count(shape, file.name()));
  rescale_short_samples(bytes, samples);
  return picture_of(file.name(), std::move(shape), std::move(samples));
}

}  // namespace bnn
