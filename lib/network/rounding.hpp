// How far a runtime's float32 sum can lie from the exact one.
#pragma once

#include <cstdint>

#include "lib/network/functions.hpp"
#include "lib/network/model.hpp"

namespace bnn {

inline constexpr double kRoundoff = 0x1p-24;

// The nonzero products of one sum.
struct SumTerms {
  std::int32_t count = 0;
  // In a sum of sums, `count` is the most roundings that any one product goes through.
  std::int32_t is_nested = 0;
  double magnitude = 0;  // of all together
  double largest = 0;
  double grain = kInfinity;
};

// Whether float32 adds multiples of the grain without error, in any order.
inline bool sums_exactly(double magnitude, double grain) {
  return magnitude <= grain / kRoundoff && grain >= 0x1p-126;
}

class SumRounding {
 public:
  // `fit_error` is what the sum's integer form misses.
  SumRounding(const SumTerms& terms, double fit_error, Folding folding, KnifeEdges knife_edges);

  bool is_none() const { return fixed_ == 0; }
  // Grows more slowly than the sum, so that both ends of a band rise with it.
  double bound_at(double sum) const;

 private:
  SumTerms terms_;
  Folding folding_;
  double fixed_;
  double per_partial_sum_ = 0;
};

}  // namespace bnn
