// In float32, (>= Y[0] (+ Y[1] 0.1)) rounds its sum, so it is not quite a bound on a difference.
// The two outputs take finitely many values, which shows whether that can matter.
#include <algorithm>

#include "formats/vnnlib/term.hpp"

namespace bnn {

namespace {

bool differs_from_difference(const RoundedSum& sum, const std::vector<float>& lefts,
                             const std::vector<float>& rights) {
  const Comparison& encoded = sum.encoded;
  return std::ranges::any_of(rights, [&](float right) {
    const auto holds = [&](float left) {
      const OperandValues values{{{*encoded.left, left}, {*encoded.right, right}}};
      return holds_in_float32(sum.larger, sum.smaller, encoded.strict, values);
    };
    // Both readings rise with the left output, so they agree if they do around one's step.
    const auto first = std::ranges::partition_point(lefts, [&](double left) {
      return encoded.strict ? left - right <= encoded.offset : left - right < encoded.offset;
    });
    return (first != lefts.end() && !holds(*first)) || (first != lefts.begin() && holds(first[-1]));
  });
}

// Both forms are monotone, so the extremes stand for the readings between them.
bool differs_in_some_reading(const RoundedSum& sum, const Score& left, const Score& right) {
  const auto least = [](const Score& score) {
    return score.is_exact() ? score.exact : score.least;
  };
  const auto most = [](const Score& score) { return score.is_exact() ? score.exact : score.most; };
  return differs_from_difference(sum, least(left), most(right)) ||
         differs_from_difference(sum, most(left), least(right));
}

}  // namespace

void check_rounded_sums(const Vnnlib& file, const Query& query) {
  const auto model_of = [&](const Operand& operand) {
    return operand.side == 0 ? query.model : query.other;
  };
  const auto score_of = [&](const Operand& operand) -> const Score& {
    const Network& network = model_of(operand)->network;
    return network.scores[network.head.neurons[operand.index].activation];
  };
  for (const std::shared_ptr<const RoundedSum>& sum : file.rounded_sums) {
    const Operand &left = *sum->encoded.left, &right = *sum->encoded.right;
    // A score that is a line has no table to go through.
    if (model_of(left)->graph.head == Head::Logits && model_of(right)->graph.head == Head::Logits &&
        !score_of(left).line && !score_of(right).line &&
        !differs_in_some_reading(*sum, score_of(left), score_of(right))) {
      continue;
    }
    fail(
        "{}, line {}: for this model, float32 rounding inside the terms can change the comparison; "
        "compare the difference (- a b) with a constant, or declare the outputs as real",
        file.name, sum->encoded.line);
  }
}

}  // namespace bnn
