#include "lib/network/transfer.hpp"

#include <algorithm>
#include <cmath>

#include "lib/base/error.hpp"
#include "lib/graph/exact_sum.hpp"

namespace bnn {
namespace {

constexpr int kMostOutcomes = 4096;

// Covers a fused multiply-add, a division by way of the reciprocal, another batch norm formula,
// and a runtime's approximation of a transcendental function.
Range widened(Op op, Range a, Range b, Range c, Range result) {
  if (op == Op::Shift && c.magnitude() == 0) op = Op::Add;
  const bool rounds_reciprocal = op == Op::Div && a.low != 0 && !is_exact(op, 1, b.low, 1 / b.low);
  if (a.is_point() && b.is_point() && is_exact(op, a.low, b.low, result.low) && !rounds_reciprocal)
    return result;
  const float relative = op <= Op::Div ? 0x1p-22F : 0x1p-20F;
  const auto moved = [&](float end, float operand, float direction) {
    float absolute = op == Op::Sigmoid ? 0x1p-22F : 0;
    if (op == Op::Shift) absolute = 0x1p-21F * (std::fabs(operand) + c.magnitude());
    return std::isinf(end) ? end : end + direction * (relative * std::fabs(end) + absolute);
  };
  return {moved(result.low, a.low, -1), moved(result.high, a.high, 1)};
}

// IEEE 754 leaves a runtime no choice in a lone sum or product. But a product may be fused with the
// arithmetic that reads it, and a quotient may come by way of the reciprocal.
bool varies_between_runtimes(const Functions& functions, FunctionId part, bool feeds_arithmetic) {
  const auto is_power_of_two = [&](FunctionId operand) {
    return functions.is_constant(operand) &&
           grain_of(functions.value(operand)) == std::fabs(functions.value(operand));
  };
  const auto [a, b, c] = functions.operands(part);
  const Op op = functions.op(part);
  if (op == Op::Mul) return feeds_arithmetic && !is_power_of_two(a) && !is_power_of_two(b);
  if (op == Op::Div) return !is_power_of_two(b);
  return is_rounded(op) && op != Op::Add && op != Op::Sub;
}

// x + (step - x) is exactly the step when the difference is exact (Sterbenz), and also when the
// step is a power of two with the sign of x: then the second rounding undoes the first.
bool restores_exactly(float step, Range x) {
  if (step == 0) return std::isfinite(x.magnitude());
  const Range towards = step > 0 ? x : Range{-x.high, -x.low};
  const float size = std::fabs(step);
  if (towards.low >= size / 2 && towards.high <= 2 * size) return true;
  return spread_of({&size, 1}).width() == 1 && towards.low >= 0 && towards.high <= 0x1p24F * size;
}

Range restored(Range step, Range x, bool subtracts_first) {
  if (x.is_undefined()) return x;
  if (subtracts_first && step.is_point() && restores_exactly(step.low, x)) return step;
  const float error = 0x1p-22F * (step.magnitude() + x.magnitude());
  return {step.low - error, step.high + error};
}

}  // namespace

void Effort::spend(std::int64_t operations) {
  left_ -= operations;
  if (left_ < 0) fail("finding its steps takes too long; use a plainer activation, such as Sign");
}

Transfer::Transfer(const Functions& functions, FunctionId id, bool follows_sum, Effort& effort)
    : effort_(effort) {
  const std::vector<FunctionId> parts = functions.parts(id);
  const auto slot_of = [&](FunctionId part) -> int {
    return std::lower_bound(parts.begin(), parts.end(), part) - parts.begin();
  };
  ideal_.resize(parts.size());
  nodes_.reserve(parts.size());
  for (int slot = 1; slot < parts.size(); ++slot) {
    const FunctionId part = parts[slot];
    if (functions.is_constant(part)) {
      ideal_[slot] = {functions.value(part), functions.value(part)};
      continue;
    }
    const auto [a, b, c] = functions.operands(part);
    Node node{functions.op(part), slot, {slot_of(a), slot_of(b), slot_of(c)}};
    if (const auto through = functions.straight_through(part)) {
      node.through = {slot_of(through.step), slot_of(through.x), through.subtracts_first};
      has_noise_ = true;
    }
    nodes_.push_back(node);
  }
  actual_ = ideal_;
  std::vector<bool> feeds_step(parts.size()), feeds_arithmetic(parts.size());
  for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
    const FunctionId part = parts[node->slot];
    const bool may_fold_into_sum = follows_sum && functions.is_affine(part);
    node->varies =
        may_fold_into_sum || varies_between_runtimes(functions, part, feeds_arithmetic[node->slot]);
    node->feeds_step = feeds_step[node->slot];
    has_noise_ = has_noise_ || (node->varies && !node->feeds_step);
    for (const int operand : node->operands) {
      if (node->feeds_step || is_step(node->op)) feeds_step[operand] = true;
      if (node->op <= Op::Div) feeds_arithmetic[operand] = true;
    }
  }
}

Range Transfer::evaluate_node(const Node& node, Widen widen,
                              const std::vector<Range>& slots) const {
  if (node.through) {
    const Range step = slots[node.through.step];
    const Range x = slots[node.through.x];
    if (&slots == &ideal_) return step;
    if (!step.is_point() || !x.is_point()) return restored(step, x, node.through.subtracts_first);
  }
  const Range a = slots[node.operands[0]];
  const Range b = slots[node.operands[1]];
  const Range c = slots[node.operands[2]];
  const Range result = compute(node.op, a, b, c);
  const bool matters = node.feeds_step || &slots == &actual_;
  const bool widens = widen == Widen::Everything || (widen == Widen::BeforeSteps && matters);
  return widens && node.varies ? widened(node.op, a, b, c, result) : result;
}

Range Transfer::evaluate(Range x, Widen widen, std::vector<Range>& slots) {
  effort_.spend(nodes_.size() + 4);
  slots[0] = x;
  for (const Node& node : nodes_) slots[node.slot] = evaluate_node(node, widen, slots);
  return slots.back();
}

void Transfer::branch(std::size_t first, Widen widen, std::vector<Outcome>& found) {
  effort_.spend(2 * (nodes_.size() - first));
  for (std::size_t index = first; index < nodes_.size(); ++index) {
    const Node& node = nodes_[index];
    const Range ideal = ideal_[node.slot] = evaluate_node(node, widen, ideal_);
    actual_[node.slot] = evaluate_node(node, widen, actual_);
    if (!is_step(node.op) || ideal.is_point() || !(ideal.magnitude() < 0x1p24F)) continue;
    const bool go_together = std::all_of(node.operands.begin(), node.operands.end(),
                                         [&](int slot) { return ideal_[slot] == actual_[slot]; });
    for (int value = ideal.low; value <= static_cast<int>(ideal.high); ++value) {
      ideal_[node.slot] = range_between(value, value);
      if (go_together) actual_[node.slot] = ideal_[node.slot];
      branch(index + 1, widen, found);
    }
    return;
  }
  if (found.size() == kMostOutcomes) fail("rounding alone moves it across too many of its steps");
  found.push_back({ideal_.back(), actual_.back()});
}

std::vector<Transfer::Outcome> Transfer::outcomes(Range x, Widen widen) {
  const Outcome whole{ideal(x, widen), actual(x, widen)};
  if (whole.ideal.is_point()) return {whole};
  std::vector<Outcome> found;
  branch(0, widen, found);
  return found;
}

}  // namespace bnn
