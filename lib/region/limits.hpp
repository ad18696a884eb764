// What shapes a region besides the inputs' ranges and a budget.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace bnn {

// Exactly one of its inputs is 1, and the others are 0.
struct OneHotGroup {
  std::string name;
  std::vector<int> inputs;
  bool operator==(const OneHotGroup&) const = default;
};

// All inputs that change lie in one rectangle of this size.
struct Patch {
  int height = 0, width = 0;
  std::vector<int> rows, columns;  // of each input in the picture
  bool operator==(const Patch&) const = default;
};

// From the first point of a pair to the second, an input does not fall (1) or rise (-1).
struct InputOrder {
  int sign = 0;
  bool strict = false;  // nor does it stay
  bool operator==(const InputOrder&) const = default;
};

struct Limits {
  static constexpr std::int64_t kAnyChange = std::numeric_limits<std::int32_t>::max();

  // In steps: how far an input may move from the image, or between the points of a pair.
  std::int64_t radius(int input) const { return radii.empty() ? kAnyChange : radii[input]; }
  InputOrder order(int input) const { return orders.empty() ? InputOrder{} : orders[input]; }

  std::vector<std::int64_t> radii;  // both have an entry for each input, or none
  std::vector<InputOrder> orders;
  std::vector<OneHotGroup> groups;
  std::optional<Patch> patch;
  int weight_flips = 0;  // so many binary weights may change sign as well
  bool operator==(const Limits&) const = default;
};

}  // namespace bnn
