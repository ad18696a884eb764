#include "formats/image/picture.hpp"

#include "lib/base/error.hpp"

namespace bnn {

Shape picture_shape(const std::string& name, std::int64_t height, std::int64_t width,
                    int channels) {
  if (height * width > kMostPixels) {
    fail("{}: {}x{} pixels are past the limit of 2^24", name, height, width);
  }
  return {height, width, channels};
}

Array picture_of(const std::string& name, Shape shape, std::string samples) {
  return {.file = DataFile(name, std::move(samples)), .shape = std::move(shape), .picture = true};
}

Array deep_picture_of(const std::string& name, Shape shape, std::string samples,
                      std::string eight_bits) {
  bool lossless = true;
  for (std::size_t i = 0; i < samples.size(); i += 2) lossless &= samples[i] == samples[i + 1];
  Array array = picture_of(name, shape, std::move(samples));
  array.type = {'u', 2, true};
  if (lossless || shape.back() > 1) {
    array.in_eight_bits =
        std::make_unique<Array>(picture_of(name, std::move(shape), std::move(eight_bits)));
  }
  return array;
}

void refuse_picture(const std::string& name, std::string_view reason) {
  fail("{}: cannot decode this picture ({}); it is cut off or damaged", name, reason);
}

}  // namespace bnn
