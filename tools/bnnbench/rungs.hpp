// The queries that a ladder climbs for one input.
#pragma once

#include <cstdint>
#include <vector>

#include "tools/bnnbench/queries.hpp"

namespace bnn {

class Rungs {
 public:
  // The values of a dial, as they were listed.
  explicit Rungs(QuerySeries series);
  // Nested regions: the radii in ascending order, and between two radii masks that free one more
  // input at a time, in a seeded order.
  Rungs(QuerySeries radii, std::uint64_t seed);

  int size() const { return static_cast<int>(rungs_.size()); }
  BenchQuery at(int position) const;
  void reverse();

 private:
  struct Rung {
    std::size_t query = 0;   // a position in the series
    std::size_t inputs = 0;  // how many of `order_` may change; 0 for all
  };

  QuerySeries series_;
  std::vector<int> order_;
  std::vector<Rung> rungs_;
};

}  // namespace bnn
