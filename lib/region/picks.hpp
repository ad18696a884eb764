// The one walk over a region: through the ways to pick at most one option from each of several
// lists, within a budget. A list stands for inputs, and its options for their ways to change.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace bnn {

// It starts with nothing picked. The order is colexicographic: each set of picks is followed by
// those that add to it from earlier lists, and the first k lists are done before the next is used.
class Picks {
 public:
  struct Pick {
    std::size_t list = 0, option = 0;
  };

  explicit Picks(std::int64_t budget) : left_(budget) {}

  // The prices ascend, and there is at least one.
  void add_list(std::vector<std::int64_t> prices);
  // False at the end, with nothing picked. It goes on from there if a list is added.
  bool next();
  // From the end back to the start.
  void rewind() { lists_done_ = 0; }

  // Descending in list.
  const std::vector<Pick>& picks() const { return picks_; }

 private:
  bool push_from(Pick pick);

  std::vector<std::vector<std::int64_t>> lists_;
  std::vector<std::int64_t> floors_;  // for each list, the least price there or in a later one
  std::vector<Pick> picks_;
  std::size_t lists_done_ = 0;
  std::int64_t left_;
};

}  // namespace bnn
