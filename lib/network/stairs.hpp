// The steps of a function over the values that its source can take.
#pragma once

#include <functional>

#include "lib/network/network.hpp"
#include "lib/network/transfer.hpp"

namespace bnn {

// The integers that a sum or an input can take, and the floats behind them. Both functions are
// monotone in the integer.
struct Axis {
  Interval reach;
  std::int64_t stride = 1;
  std::function<float(std::int64_t)> exact;     // as the interpreter has it
  std::function<Range(std::int64_t)> possible;  // as any runtime may; unset if there is no doubt
};

struct Stairs {
  // From this integer up to the next tread, the interpreter gives `exact`.
  struct Tread {
    std::int64_t from = 0;
    float exact = 0;
    Range possible;
  };

  std::vector<Tread> treads;
  Interval reach;
  std::int64_t stride = 1;
  std::vector<float> levels;  // every possible value, ascending
  double noise =
      0;  // how far a straight-through step, or what follows the last step, may miss a level
  bool has_residue = false;  // that miss can differ within one tread

  double between = 0;  // how far from its level the value can be on a grid that covers
  Fingerprint spelling;

  bool has_knife_edge() const;
};

// Refuses a function that changes more than `most_treads` times, or that is no step function.
Stairs find_stairs(Transfer& transfer, const Axis& axis, Widen widen, int most_treads);

// `values` holds the integer that stands for each level.
Activation to_activation(const Stairs& stairs, std::span<const std::int64_t> values);

}  // namespace bnn
