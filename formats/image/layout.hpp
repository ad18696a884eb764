// How a model's flat inputs lie in a picture.
#pragma once

#include <cstdint>

#include "lib/base/types.hpp"

namespace bnn {

struct Layout {
  int height = 1, width = 1, channels = 1;
  bool channels_first = false;

  int size() const { return height * width * channels; }
  // The model's input that holds this value of the picture.
  int input_at(int row, int column, int channel) const {
    const int pixel = row * width + column;
    return channels_first ? channel * height * width + pixel : pixel * channels + channel;
  }
  int pixel_of(int input) const {
    return channels_first ? input % (height * width) : input / channels;
  }
  int channel_of(int input) const {
    return channels_first ? input / (height * width) : input % channels;
  }
};

// Reads an input shape as NCHW, NHWC or HW. A flat input is a square grey picture if its size is
// a square, else one row.
Layout layout_of(const Shape& input_shape);

// Whether the shape says nothing but the number of inputs.
bool is_flat(const Shape& shape);

Shape without_unit_axes(Shape shape);

// Whether both shapes can mean the same values in the same order.
bool shapes_agree(const Shape& first, const Shape& second);

}  // namespace bnn
