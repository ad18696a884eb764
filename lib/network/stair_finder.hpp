#pragma once

#include <map>

#include "lib/network/lowering.hpp"

namespace bnn {

inline constexpr int kMostLevels = 256;

// Finds the stairs of elements of the inputs and of sums, once for all that are alike.
class StairFinder {
 public:
  explicit StairFinder(Lowering& lowering);

  // An index into all().
  int find(const Element& element);
  const std::vector<Stairs>& all() const { return stairs_.results(); }

 private:
  struct Key {
    FunctionId function = 0;
    std::int32_t preactivation = 0;
    std::int32_t source = 0;  // the number of a sum's scale, or of an input's grid
    std::array<float, 3> scaling{};
    Interval reach;
  };

  int find_for_input(const Element& element);
  int find_for_sum(const Element& element);
  Stairs search(const Element& element, const Axis& axis, int most_treads);

  Lowering& lowering_;
  Interval all_inputs_;
  std::map<std::vector<float>, int> grids_;
  Memo<Key, Stairs> stairs_;
};

}  // namespace bnn
