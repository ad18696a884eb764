// Reads and lowers a model. Its integer network must enclose the graph's results, and match them
// where rounding has no say.
#include "formats/onnx/read_onnx.hpp"
#include "lib/base/error.hpp"
#include "lib/graph/program.hpp"
#include "lib/network/readings.hpp"
#include "lib/network/summary.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace bnn::test {
namespace {

// Legal but large graphs would only slow the search.
bool is_small(const Program& program) {
  std::int64_t work = program.tensors[kInputTensor].size;
  for (const Instruction& instruction : program.instructions) {
    const auto* sum = std::get_if<SumInstruction>(&instruction.action);
    work +=
        std::int64_t{program.tensors[instruction.output].size} * (sum ? sum->patches.fan_in : 1);
  }
  return work < 20'000;
}

InputDomain pick_domain(int input_count, std::size_t choice) {
  InputDomain domain = integer_domain(input_count, {choice % 2 == 0 ? 0 : -2, 5});
  if (choice % 5 == 0) {
    domain.kind = InputDomain::Kind::Floats;
    domain.ranges.assign(input_count, {float_ordinal(-3), float_ordinal(20)});
  }
  return domain;
}

}  // namespace

void fuzz(std::string_view bytes) {
  const Graph graph = parse_onnx(bytes);
  if (!is_small(*graph.program)) return;
  const Model model = lower(graph, pick_domain(graph.input_count, bytes.size()),
                            static_cast<KnifeEdges>(bytes.size() % 3));
  const bool is_exact =
      list_knife_edges(model.network).empty() && inexact_logits(model.network).empty();
  for (std::int64_t sample = 0; sample < 4; ++sample) {
    Point point;
    for (const Interval range : model.domain.ranges) {
      point.push_back(range.low + sample * (std::ssize(point) + 2) * 1'000'000'007 % range.size());
    }
    const std::vector<float> logits = run(graph, model.domain.to_floats(point)).logits;
    invariant(logits == evaluate_logits(model.network, point) || !is_exact);
    const PointReadings readings(model.network, point);
    for (std::size_t i = 0; i < logits.size(); ++i)
      invariant(readings.logits()[i].contains(logits[i]));
  }
}

}  // namespace bnn::test
