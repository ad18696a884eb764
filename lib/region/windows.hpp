// The inputs that may change together: all of them, or those under one position of the patch.
#pragma once

#include <array>
#include <vector>

#include "lib/region/space.hpp"

namespace bnn {

// A point belongs to the first window that holds its changes. So it changes something in that
// window's last row, unless the window is at the top, and likewise in its last column.
struct Window {
  static constexpr int kLastRow = 1, kLastColumn = 2;

  std::array<std::vector<int>, 4> axes;  // by the sides that they lie on; cheapest first
  int needed_sides = 0;                  // none in the first window alone
};

// They cover the movable axes, except for the flips.
class Windows {
 public:
  explicit Windows(const Space& space);

  int count() const { return rows_ * columns_; }
  Window operator[](int index) const;
  // Of all windows, without a budget. It stops at kBeyondReach.
  long double point_count() const;

 private:
  const Space& space_;
  int rows_ = 1, columns_ = 1;  // of positions
  int width_ = 0;               // of the picture
  std::vector<std::vector<int>> at_pixel_;
  std::vector<int> everywhere_;
};

}  // namespace bnn
