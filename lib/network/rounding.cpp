// Each addition errs by at most 2^-24 of its result (Higham, Accuracy and Stability of Numerical
// Algorithms, section 4.2), so what counts is the total size of the partial sums, in the worst
// order. Take n terms of size m at most and M together, a bias B, the sum S, and T = |B| + |S + B|.
// No partial sum exceeds V = (M + T) / 2. To reach v takes terms, and so does coming back from
// there to the result, so at most n + 4 - (2v - T) / m partial sums reach v. The bound is the
// integral of that count up to V: about half of the textbook's n * V.
#include "lib/network/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace bnn {

SumRounding::SumRounding(const SumTerms& terms, double fit_error, Folding folding,
                         KnifeEdges knife_edges)
    : terms_(terms), folding_(folding), fixed_(fit_error) {
  // The interpreter rounds a plain sum once, but a sum of sums after each of its nodes.
  if ((knife_edges == KnifeEdges::None && terms.is_nested == 0) || terms.count == 0) return;
  const bool folds = knife_edges == KnifeEdges::All;
  const double magnitude = terms.magnitude + std::max(-folding.least_bias, folding.most_bias);
  const double width = folds ? folding.width : 1;
  if (sums_exactly(terms.magnitude * width, terms.grain)) {
    // Only the bias has low bits to lose, and it loses each of them once.
    if (folds && !sums_exactly(magnitude * width, std::min(terms.grain, folding.bias_grain))) {
      fixed_ += 4 * kRoundoff * magnitude;
    }
    return;
  }
  const auto additions = static_cast<double>(terms.count + 1);
  per_partial_sum_ = kRoundoff / (1 - additions * kRoundoff);
  const double per_term = (2 + std::max(folding.rescalings, 1)) * kRoundoff;
  fixed_ =
      (fixed_ + per_term * magnitude) * (1 + additions * per_partial_sum_) + additions * 0x1p-125;
  // Inner sums may be large where the result is small, which leaves only the textbook's bound.
  if (terms.is_nested != 0) fixed_ += std::exchange(per_partial_sum_, 0) * additions * magnitude;
}

double SumRounding::bound_at(double sum) const {
  if (per_partial_sum_ == 0) return fixed_;
  const double ends = std::max(std::fabs(sum + folding_.least_bias) - folding_.least_bias,
                               std::fabs(sum + folding_.most_bias) + folding_.most_bias);
  const double peak = (terms_.magnitude + ends) / 2;
  const double mean_count =
      static_cast<double>(terms_.count) + std::min(1.0, 4 + (ends - peak) / terms_.largest);
  return fixed_ + per_partial_sum_ * peak * mean_count;
}

}  // namespace bnn
