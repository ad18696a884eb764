// What the readers of pictures share. They give the values that Pillow gives, since those are what
// a network was most likely trained on.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "formats/image/array.hpp"

namespace bnn {

inline constexpr std::int64_t kMostPixels = 1 << 24;

// (height, width, channels); refuses a picture past the limit.
Shape picture_shape(const std::string& name, std::int64_t height, std::int64_t width, int channels);

// From samples of one byte each.
Array picture_of(const std::string& name, Shape shape, std::string samples);

// From samples of two bytes, the high one first. Colour is cut to `eight_bits` for a range within
// 0..255. Grey is only if it loses nothing: programs save the 8-bit value v as 257 v.
Array deep_picture_of(const std::string& name, Shape shape, std::string samples,
                      std::string eight_bits);

[[noreturn]] void refuse_picture(const std::string& name, std::string_view reason);

Array read_png(DataFile file);
Array read_jpeg(DataFile file);
Array read_bmp(DataFile file);
Array read_pnm(DataFile file);

}  // namespace bnn
