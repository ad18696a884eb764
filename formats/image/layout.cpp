#include "formats/image/layout.hpp"

#include <cmath>
#include <functional>
#include <numeric>

namespace bnn {

Shape without_unit_axes(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

bool is_flat(const Shape& shape) { return without_unit_axes(shape).size() <= 1; }

bool shapes_agree(const Shape& first, const Shape& second) {
  if (!is_flat(first) && !is_flat(second)) {
    return without_unit_axes(first) == without_unit_axes(second);
  }
  return layout_of(first).size() == layout_of(second).size();
}

Layout layout_of(const Shape& input_shape) {
  const Shape long_axes = without_unit_axes(input_shape);
  const std::vector<int> axes(long_axes.begin(), long_axes.end());
  if (axes.size() == 2) return {axes[0], axes[1], 1};
  if (axes.size() == 3) {
    const bool first = axes[0] == 3 || (axes[2] != 3 && axes[0] <= axes[2]);
    return first ? Layout{axes[1], axes[2], axes[0], true} : Layout{axes[0], axes[1], axes[2]};
  }
  const int size = std::accumulate(axes.begin(), axes.end(), 1, std::multiplies<>());
  const int side = static_cast<int>(std::lround(std::sqrt(size)));
  return side * side == size ? Layout{side, side, 1} : Layout{1, size, 1};
}

}  // namespace bnn
