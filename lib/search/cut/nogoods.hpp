// Patterns of a few first-layer gates that no input has. The linear program finds each once, and
// from then on it is a clause.
#pragma once

#include <span>
#include <vector>

#include "lib/search/cut/slacks.hpp"

namespace bnn::search {

class Nogoods {
 public:
  // Long ones seldom apply again, and every node reads them all.
  static constexpr std::size_t kLongest = 4, kMost = 256;

  std::size_t size() const { return lanes_.starts.size() - 1; }
  // The lanes ascend. It is left out if it follows from one so far, or if there is no room.
  void add(std::span<const std::int32_t> lanes);
  void take_from(Nogoods& other);

  // One pass, which fails the last open literal of each that holds otherwise. False on a conflict.
  bool propagate(const SlackTables& tables, Slacks& state, std::vector<int>& queue,
                 Effort& effort) const;

 private:
  std::span<const std::int32_t> at(std::size_t index) const {
    return lanes_[static_cast<int>(index)];
  }

  Lists<std::int32_t> lanes_;
};

}  // namespace bnn::search
