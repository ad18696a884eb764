// A white RGB picture to draw boxes and captions on.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "formats/image/write_image.hpp"

namespace bnn {

using Colour = std::array<std::uint8_t, 3>;

class Canvas {
 public:
  static constexpr int kLineHeight = 24;

  Canvas(int width, int height);

  // What lies outside the picture is dropped.
  void fill(int left, int top, int width, int height, Colour colour);
  // One line. Letters outside ASCII become '?'.
  void print(int left, int top, std::string text);
  static int text_width(std::string text);

  const Picture& picture() const { return picture_; }

 private:
  Picture picture_;
};

}  // namespace bnn
