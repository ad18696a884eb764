#include "formats/image/write_image.hpp"

#include <stb/stb_image_write.h>

#include <bit>
#include <utility>

#include "lib/base/error.hpp"

namespace bnn {

namespace {

static_assert(std::endian::native == std::endian::little);

template <typename Value>
std::string npy_file(const Shape& shape, std::string_view type, std::span<const Value> values) {
  constexpr std::size_t kPreamble = 10;
  constexpr std::size_t kAlignment = 64;
  std::string header = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': (", type);
  for (const std::int64_t axis : shape) header += fmt::format("{}, ", axis);
  header += "), }";
  header.append(kAlignment - 1 - (kPreamble + header.size()) % kAlignment, ' ');
  header += '\n';

  std::string bytes = "\x93NUMPY";
  bytes += {1, 0, static_cast<char>(header.size() & 0xFF), static_cast<char>(header.size() >> 8)};
  bytes += header;
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  return bytes;
}

}  // namespace

std::string png_bytes(const Picture& picture) {
  std::string bytes;
  const auto append = [](void* text, void* data, int size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(data), size);
  };
  invariant(stbi_write_png_to_func(append, &bytes, picture.width, picture.height, picture.channels,
                                   picture.pixels.data(), 0) != 0);
  return bytes;
}

bool fits_picture(const Layout& layout, std::span<const Point> points) {
  for (const Point& point : points) {
    for (const InputValue value : point) {
      if (!std::in_range<std::uint8_t>(value)) return false;
    }
  }
  return layout.channels == 1 || layout.channels == 3;
}

Picture to_picture(const Layout& layout, std::span<const Point> points) {
  invariant(fits_picture(layout, points));
  Picture picture{layout.height * static_cast<int>(points.size()), layout.width, layout.channels};
  for (const Point& point : points) {
    for (int row = 0; row < layout.height; ++row) {
      for (int column = 0; column < layout.width; ++column) {
        for (int channel = 0; channel < layout.channels; ++channel) {
          picture.pixels.push_back(point[layout.input_at(row, column, channel)]);
        }
      }
    }
  }
  return picture;
}

Shape stacked_shape(Shape input_shape, std::int64_t count) {
  if (count == 1) return input_shape;
  if (input_shape.empty() || input_shape.front() != 1) input_shape.insert(input_shape.begin(), 1);
  input_shape.front() = count;
  return input_shape;
}

std::string npy_bytes(const Shape& shape, std::span<const std::int64_t> values) {
  const std::vector<std::int32_t> narrow(values.begin(), values.end());
  if (!std::equal(narrow.begin(), narrow.end(), values.begin())) {
    return npy_file(shape, "i8", values);
  }
  return npy_file<std::int32_t>(shape, "i4", narrow);
}

std::string points_npy(const InputDomain& domain, const Shape& input_shape,
                       std::span<const Point> points) {
  const Shape shape = stacked_shape(input_shape, std::ssize(points));
  Point integers;
  std::vector<float> reals;
  for (const Point& point : points) {
    if (domain.kind == InputDomain::Kind::Integers) {
      integers.insert(integers.end(), point.begin(), point.end());
    } else {
      const std::vector<float> values = domain.to_floats(point);
      reals.insert(reals.end(), values.begin(), values.end());
    }
  }
  return reals.empty() ? npy_bytes(shape, integers) : npy_bytes(shape, reals);
}

std::string npy_bytes(const Shape& shape, std::span<const float> values) {
  return npy_file(shape, "f4", values);
}

}  // namespace bnn
