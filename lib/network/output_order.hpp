// Comparisons of a graph's outputs that hold in every reading, judged from their logits.
#pragma once

#include "lib/graph/graph.hpp"
#include "lib/graph/scalar.hpp"

namespace bnn {

// The one reading of "left - right >= offset" (or >) that gates and replay share.
inline bool leads_by(double left, double right, double offset, bool strict) {
  return strict ? left - right > offset : left - right >= offset;
}

// A Softmax output can underflow, and so tie with any lower one, once its logit trails by more.
inline constexpr double kSoftmaxDepth = 64;

// left - right >= offset, or >, after each side's head. Under Softmax both sides are of one
// network, the offset is 0, and the larger one is within kSoftmaxDepth of the top if the order is
// strict.
struct OutputOrder {
  double offset = 0;
  bool strict = false;
  Head left = Head::Logits, right = Head::Logits;

  // Holds of (right, left) exactly when this fails.
  OutputOrder opposite() const { return {-offset, !strict, right, left}; }

  bool must_hold(Range a, Range b) const { return holds_apart(a, b) || holds_as_equals(a, b); }
  bool may_hold(Range a, Range b) const { return !opposite().must_hold(b, a); }

  // The part of must_hold that is monotone in `a`.
  bool holds_apart(Range a, Range b) const {
    const bool is_plain = left == Head::Logits && right == Head::Logits;
    return is_plain ? leads_by(a.low, b.high, offset, strict) : holds_squashed(a.low, b.high);
  }

  // The part of holds_apart that is monotone in `b` too.
  bool holds_down_from(Range a, Range b) const;

  // Whether holds_apart asks only how far the left logit leads, and if so what it says.
  bool depends_on_gap() const { return left != Head::Sigmoid && right != Head::Sigmoid; }
  bool holds_at_gap(double gap) const;

  auto operator<=>(const OutputOrder&) const = default;

 private:
  bool holds_squashed(float a, float b) const;
  // However a head rounds, it gives equal logits equal outputs.
  bool holds_as_equals(Range a, Range b) const {
    return left == right && a.is_point() && a == b && leads_by(0, 0, offset, strict);
  }
};

// The order in which one class beats another.
inline OutputOrder class_order(const Graph& graph, double margin, bool strict) {
  const Head head = graph.picks_from_softmax && margin == 0 ? Head::Softmax : Head::Logits;
  return {margin, strict, head, head};
}

}  // namespace bnn
