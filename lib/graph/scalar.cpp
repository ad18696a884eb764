// Rounding to nearest never reverses an order, so a monotone operation takes its extremes at the
// ends of its operands' ranges in float32 just as it does in the reals.
#include "lib/graph/scalar.hpp"

#include "lib/graph/exact_sum.hpp"

namespace bnn {
namespace {

constexpr Range kUndefined{std::numeric_limits<float>::quiet_NaN(),
                           std::numeric_limits<float>::quiet_NaN()};

Range ordered(float a, float b) {
  return std::isunordered(a, b) ? kUndefined : range_between(a, b);
}

template <Op Operation>
Range at_corners(Range a, Range b) {
  const auto along_a = [&](float second) {
    return ordered(compute(Operation, a.low, second, 0), compute(Operation, a.high, second, 0));
  };
  const Range first = along_a(b.low);
  if (b.is_point()) return first;
  const Range second = along_a(b.high);
  if (first.is_undefined() || second.is_undefined()) return kUndefined;
  const Range all = hull(first, second);
  // Infinity times zero may hide between the corners.
  return std::isinf(all.magnitude()) && !a.is_point() ? kUndefined : all;
}

Range power(Range base, Range exponent) {
  if (base.low > 0) return at_corners<Op::Pow>(base, exponent);
  if (!exponent.is_point() || (base.contains(0) && exponent.low < 0)) return kUndefined;
  const Range ends = at_corners<Op::Pow>(base, exponent);
  if (ends.is_undefined() || !base.contains(0) || exponent.low == 0) return ends;
  return hull(ends, {0, 0});
}

Range choose(Range condition, Range if_true, Range if_false) {
  if (!condition.contains(0)) return if_true;
  if (condition.is_point()) return if_false;
  return if_true.is_undefined() || if_false.is_undefined() ? kUndefined : hull(if_true, if_false);
}

}  // namespace

bool is_exact(Op op, float a, float b, float result) {
  if (op == Op::Mul) return double{a} * b == result;
  if (op == Op::Div) return double{result} * b == a;
  if (op != Op::Add && op != Op::Sub) return false;
  ExactSum sum{a, 0};
  sum.add(op == Op::Add ? b : -b);
  return sum.high == result && sum.low == 0;
}

Range compute(Op op, Range a, Range b, Range c) {
  if (a.is_undefined()) return kUndefined;
  if (op == Op::Where) return choose(a, b, c);
  if (b.is_undefined()) return kUndefined;
  switch (op) {
    case Op::Add:
    case Op::Shift:
      return at_corners<Op::Add>(a, b);
    case Op::Sub:
      return at_corners<Op::Sub>(a, b);
    case Op::Mul:
      return at_corners<Op::Mul>(a, b);
    case Op::Div:
      return b.contains(0) ? kUndefined : at_corners<Op::Div>(a, b);
    case Op::Pow:
      return power(a, b);
    case Op::Abs:
      return {a.contains(0) ? 0 : std::min(std::fabs(a.low), std::fabs(a.high)), a.magnitude()};
    case Op::Less:
    case Op::LessOrEqual:
      return {compute(op, a.high, b.low, 0), compute(op, a.low, b.high, 0)};
    case Op::Equal:
      return {static_cast<float>(a.is_point() && a == b),
              static_cast<float>(a.low <= b.high && b.low <= a.high)};
    default:
      return ordered(compute(op, a.low, b.low, 0), compute(op, a.high, b.high, 0));
  }
}

Range compute_defined(Op op, Range a, Range b, Range c) {
  const Range result = compute(op, a, b, c);
  return result.is_undefined() ? kAllFloats : result;
}

}  // namespace bnn
