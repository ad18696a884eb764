#include "lib/graph/graph.hpp"

#include "lib/base/error.hpp"
#include "lib/graph/program.hpp"

namespace bnn {
namespace {

std::vector<float> softmax(std::vector<float> logits, bool logarithm) {
  const double top = *std::max_element(logits.begin(), logits.end());
  double total = 0;
  for (const float logit : logits) total += std::exp(logit - top);
  for (float& logit : logits) {
    logit = logarithm ? logit - top - std::log(total) : std::exp(logit - top) / total;
  }
  return logits;
}

std::vector<float> apply_head(std::vector<float> logits, Head head) {
  if (head == Head::Softmax || head == Head::LogSoftmax) {
    return softmax(std::move(logits), head == Head::LogSoftmax);
  }
  if (names_class(head)) {
    return {static_cast<float>(top_class(logits, head).value)};
  }
  if (head == Head::Sigmoid) {
    for (float& logit : logits) logit = compute(Op::Sigmoid, logit, 0, 0);
  }
  return logits;
}

}  // namespace

ClassIndex top_class(std::span<const float> logits, Head head) {
  if (logits.size() == 1) return {logits[0] > 0 ? 1 : 0};
  int top = 0;
  for (int i = 1; i < logits.size(); ++i) {
    if (logits[i] > logits[top] || (logits[i] == logits[top] && head == Head::LastTopClass))
      top = i;
  }
  return {top};
}

Inference run(const Graph& graph, std::span<const float> input) {
  invariant(input.size() == graph.input_count);
  const Program& program = *graph.program;
  std::vector<std::vector<float>> computed(program.tensors.size());
  computed[kInputTensor].assign(input.begin(), input.end());
  const auto values = [&](TensorId id) -> const std::vector<float>& {
    return program.tensors[id].is_constant ? program.tensors[id].values : computed[id];
  };
  std::vector<std::span<const float>> operands;
  for (const Instruction& instruction : program.instructions) {
    operands.clear();
    for (const TensorRead& operand : instruction.operands) {
      operands.emplace_back(values(operand.tensor));
    }
    computed[instruction.output] =
        execute(instruction, operands, program.tensors[instruction.output].size);
  }
  return {values(program.logits), apply_head(values(program.logits), graph.head)};
}

bool sums_raw_inputs(const Graph& graph) {
  const Program& program = *graph.program;
  std::vector<bool> raw(program.tensors.size());
  std::vector<bool> summed(raw.size());
  raw[kInputTensor] = true;
  for (const Instruction& instruction : program.instructions) {
    const auto& operands = instruction.operands;
    const bool reads_raw =
        std::any_of(operands.begin(), operands.end(),
                    [&](const TensorRead& operand) { return raw[operand.tensor]; });
    // An operation on an input and the result of a sum is a shortcut, which is a sum too.
    const bool is_sum = std::holds_alternative<SumInstruction>(instruction.action) ||
                        std::ranges::any_of(operands, [&](const TensorRead& operand) {
                          return summed[operand.tensor];
                        });
    if (reads_raw && is_sum && !std::holds_alternative<GatherInstruction>(instruction.action))
      return true;
    summed[instruction.output] = is_sum;
    const auto* map = std::get_if<MapInstruction>(&instruction.action);
    const bool steps = map != nullptr && (is_step(map->op) || map->is_straight_through);
    raw[instruction.output] = reads_raw && !steps;
  }
  return raw[program.logits];
}

}  // namespace bnn
