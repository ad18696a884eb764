#include "formats/report/canvas.hpp"

#include <stb/stb_easy_font.h>

#include <algorithm>
#include <vector>

namespace bnn {
namespace {

constexpr int kFontScale = 2;
constexpr Colour kInk = {30, 30, 30};
constexpr int kMostQuadsPerLetter = 20;

// stb_easy_font draws each stroke as four of these, clockwise from the top left.
struct FontVertex {
  float x, y, z;
  std::uint32_t colour;
};

// The font has no other letters, and would read past its table.
std::string printable(std::string text) {
  std::erase_if(text, [](unsigned char byte) { return (byte & 0xC0) == 0x80; });
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '?');
  return text;
}

}  // namespace

Canvas::Canvas(int width, int height)
    : picture_{height, width, 3,
               std::vector<std::uint8_t>(static_cast<std::size_t>(width) * height * 3, 255)} {}

void Canvas::fill(int left, int top, int width, int height, Colour colour) {
  for (int y = std::max(top, 0); y < std::min(top + height, picture_.height); ++y) {
    for (int x = std::max(left, 0); x < std::min(left + width, picture_.width); ++x) {
      const std::size_t pixel = static_cast<std::size_t>(y) * picture_.width + x;
      std::copy(colour.begin(), colour.end(), &picture_.pixels[3 * pixel]);
    }
  }
}

void Canvas::print(int left, int top, std::string text) {
  text = printable(std::move(text));
  std::vector<FontVertex> vertices(text.size() * kMostQuadsPerLetter * 4);
  const int quads = stb_easy_font_print(0, 0, text.data(), nullptr, vertices.data(),
                                        static_cast<int>(vertices.size() * sizeof(FontVertex)));
  const auto scaled = [](float coordinate) { return static_cast<int>(coordinate) * kFontScale; };
  for (int quad = 0; quad < quads; ++quad) {
    const FontVertex& from = vertices[4 * quad];
    const FontVertex& to = vertices[4 * quad + 2];
    fill(left + scaled(from.x), top + scaled(from.y), scaled(to.x - from.x), scaled(to.y - from.y),
         kInk);
  }
}

int Canvas::text_width(std::string text) {
  return stb_easy_font_width(printable(std::move(text)).data()) * kFontScale;
}

}  // namespace bnn
