#include "lib/query/output_comparison.hpp"

#include "lib/base/error.hpp"

namespace bnn {
namespace {

bool normalizes(Head head) { return head == Head::Softmax || head == Head::LogSoftmax; }

}  // namespace

std::optional<OutputOrder> order_of(const Query& query, const Comparison& comparison) {
  const auto head_of = [&](const std::optional<Operand>& operand) {
    return operand ? model_of(query, operand->side).graph.head : Head::Logits;
  };
  const Head left = head_of(comparison.left), right = head_of(comparison.right);
  if ((!comparison.left || names_class(left)) && (!comparison.right || names_class(right)))
    return std::nullopt;
  const bool is_monotone = !normalizes(left) && !normalizes(right);
  if (names_class(left) || names_class(right) ||
      (!is_monotone && !orders_two_outputs(comparison))) {
    fail(
        "line {} of the property: this comparison of the graph's outputs cannot be encoded "
        "exactly; export the model without its last Softmax or like operator, and compare logits",
        comparison.line);
  }
  return OutputOrder{comparison.offset, comparison.strict, left, right};
}

std::vector<Comparison> output_moves(const Query& query) {
  std::vector<Comparison> moves;
  for (int output = 0; output < query.model->graph.logit_count; ++output) {
    const Operand first{Operand::Kind::Output, 0, output}, second{Operand::Kind::Output, 1, output};
    moves.push_back({first, second, query.tolerance.value_or(0), true});
    if (!query.traits().ordered)
      moves.push_back({second, first, query.tolerance.value_or(0), true});
  }
  return moves;
}

std::optional<Operand> may_underflow(const Comparison& comparison, OutputOrder order,
                                     bool decides_top_class) {
  if (!normalizes(order.left) || decides_top_class) return std::nullopt;
  return order.strict ? comparison.left : comparison.right;
}

}  // namespace bnn
