// Pictures and arrays as the bytes of a file.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/image/layout.hpp"
#include "lib/base/types.hpp"
#include "lib/network/input_domain.hpp"

namespace bnn {

// Rows from the top, with the channels of a pixel together.
struct Picture {
  int height = 0, width = 0;
  int channels = 1;  // 1 or 3
  std::vector<std::uint8_t> pixels;
};

std::string png_bytes(const Picture& picture);

// Whether to_picture loses nothing: 1 or 3 channels, and values in 0..255.
bool fits_picture(const Layout& layout, std::span<const Point> points);
// The points one below the other, each value as it is. They must fit.
Picture to_picture(const Layout& layout, std::span<const Point> points);

// The shape of `count` inputs that are stacked along the first axis.
Shape stacked_shape(Shape input_shape, std::int64_t count);
// Integers as they are before scaling, and all others as the floats that they stand for.
std::string points_npy(const InputDomain& domain, const Shape& input_shape,
                       std::span<const Point> points);

// As int32, or int64 where a value needs it.
std::string npy_bytes(const Shape& shape, std::span<const std::int64_t> values);
std::string npy_bytes(const Shape& shape, std::span<const float> values);

}  // namespace bnn
