#include "lib/network/output_order.hpp"

#include <algorithm>

namespace bnn {
namespace {

// Nearer logits may tie, or swap, in a runtime's Softmax: four units in the last place at its
// depth.
constexpr double kSoftmaxResolution = 0x1p-15;

constexpr float kSigmoidIsOne = 18;

// ONNX Runtime's Sigmoid is a rational function that errs by 3 * 2^-24, is not monotone, and can
// exceed 1. Every runtime is exact at 0 and far out.
Range after_head(Head head, float logit) {
  if (head != Head::Sigmoid) return {logit, logit};
  if (logit >= kSigmoidIsOne) return {1, 1};
  if (logit <= -104) return {0, 0};
  constexpr float kError = 0x1p-21F;
  const float exact = compute(Op::Sigmoid, logit, 0, 0);
  return {std::max(exact - kError, logit >= 0 ? 0.5F : 0),
          logit <= 0 ? std::min(exact + kError, 0.5F) : exact + kError};
}

}  // namespace

bool OutputOrder::holds_down_from(Range a, Range b) const {
  if (right == Head::Sigmoid) b.high = std::min(b.high, std::nextafter(kSigmoidIsOne, 0.0F));
  return holds_apart(a, b);
}

bool OutputOrder::holds_at_gap(double gap) const {
  if (left == Head::Softmax || left == Head::LogSoftmax) return gap > kSoftmaxResolution;
  return leads_by(gap, 0, offset, strict);
}

bool OutputOrder::holds_squashed(float a, float b) const {
  if (left == Head::Softmax || left == Head::LogSoftmax) return holds_at_gap(double{a} - b);
  return leads_by(after_head(left, a).low, after_head(right, b).high, offset, strict);
}

}  // namespace bnn
