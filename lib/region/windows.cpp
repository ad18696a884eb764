#include "lib/region/windows.hpp"

#include <algorithm>
#include <cstddef>

#include "lib/base/control.hpp"

namespace bnn {

Windows::Windows(const Space& space) : space_(space) {
  const std::optional<Patch>& patch = space.patch;
  if (patch) {
    const int height = std::max(std::ranges::max(patch->rows) + 1, patch->height);
    width_ = std::max(std::ranges::max(patch->columns) + 1, patch->width);
    rows_ = height - patch->height + 1;
    columns_ = width_ - patch->width + 1;
    at_pixel_.resize(static_cast<std::size_t>(height) * width_);
  }
  for (const int axis : space.movable_axes()) {
    const int input = space.axes[axis].input;
    if (patch && input >= 0) {
      at_pixel_[patch->rows[input] * width_ + patch->columns[input]].push_back(axis);
    } else if (!space.is_limited_flip(axis)) {
      everywhere_.push_back(axis);
    }
  }
}

Window Windows::operator[](int index) const {
  throw_if_stopped();
  const int top = index / columns_, left = index % columns_;
  Window window{{everywhere_},
                (top > 0 ? Window::kLastRow : 0) | (left > 0 ? Window::kLastColumn : 0)};
  if (!space_.patch) return window;
  const int bottom = top + space_.patch->height - 1, right = left + space_.patch->width - 1;
  for (int row = top; row <= bottom; ++row) {
    for (int column = left; column <= right; ++column) {
      const int sides =
          (row == bottom ? Window::kLastRow : 0) | (column == right ? Window::kLastColumn : 0);
      const std::vector<int>& here = at_pixel_[row * width_ + column];
      window.axes[sides].insert(window.axes[sides].end(), here.begin(), here.end());
    }
  }
  for (std::vector<int>& axes : window.axes)
    std::ranges::stable_sort(axes, {}, [&](int axis) { return space_.cheapest_move(axis); });
  return window;
}

long double Windows::point_count() const {
  long double total = 0;
  for (int index = 0; index < count() && total < kBeyondReach; ++index) {
    const Window window = (*this)[index];
    const auto states = [&](int sides) {
      long double product = 1;
      for (const int axis : window.axes[sides])
        product = std::min(product * space_.state_count(axis), kBeyondReach);
      return product;
    };
    const auto ways = [&](int side) { return states(side) - ((window.needed_sides & side) != 0); };
    // The corner changes, or else the two sides do as needed.
    const long double corner = states(Window::kLastRow | Window::kLastColumn) - 1;
    total += states(0) * (corner * states(Window::kLastRow) * states(Window::kLastColumn) +
                          ways(Window::kLastRow) * ways(Window::kLastColumn));
  }
  return total;
}

}  // namespace bnn
