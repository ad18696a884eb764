#include <fmt/core.h>

#include <cmath>

#include "formats/vnnlib/vnnlib.hpp"

namespace bnn {

namespace {

std::string operand_text(const Operand& operand) {
  return fmt::format("{}{}[{}]", operand.kind == Operand::Kind::Input ? 'X' : 'Y',
                     operand.side == 0 ? "" : "2", operand.index);
}

std::string comparison_text(const Comparison& comparison) {
  const char* equal = comparison.strict ? "" : "=";
  if (!comparison.left) {
    return fmt::format("(<{} {} {})", equal, operand_text(*comparison.right),
                       0 - comparison.offset);
  }
  const std::string left = operand_text(*comparison.left);
  if (!comparison.right) return fmt::format("(>{} {} {})", equal, left, comparison.offset);
  const std::string right = operand_text(*comparison.right);
  if (comparison.offset == 0) return fmt::format("(>{} {} {})", equal, left, right);
  return fmt::format("(>{} (- {} {}) {})", equal, left, right, comparison.offset);
}

void append_assertion(const Assertion& assertion, std::string& text) {
  const bool all = assertion.kind == Assertion::Kind::All;
  if (assertion.kind == Assertion::Kind::Compare) {
    text += comparison_text(assertion.comparison);
  } else if (assertion.parts.empty()) {
    text += all ? "true" : "false";
  } else {
    text += all ? "(and" : "(or";
    for (const Assertion& part : assertion.parts) append_assertion(part, text += "\n  ");
    text += ")";
  }
}

std::string network_declaration(const Graph& graph, const char* suffix) {
  return fmt::format(
      "(declare-network N{0}\n  (declare-input X{0} Real [{1}])\n  (declare-output Y{0} Real "
      "[{2}]))\n",
      suffix, graph.input_count, graph.output_count);
}

}  // namespace

std::string vnnlib_text(const Query& query) {
  std::string text = "(vnnlib-version <2.0>)\n" + network_declaration(query.model->graph, "");
  if (query.other) text += network_declaration(query.other->graph, "2");
  const Assertions& assertions = query.assertions;
  for (std::size_t input = 0; query.other && input < assertions.spread.size(); ++input) {
    const double spread = assertions.spread[input];
    if (std::isinf(spread)) continue;
    text += fmt::format("(assert (<= {} (- X[{}] X2[{}]) {}))\n", 0 - spread, input, input, spread);
  }
  const bool all = assertions.formula.kind == Assertion::Kind::All;
  for (const Assertion& part : all ? assertions.formula.parts : std::vector{assertions.formula}) {
    append_assertion(part, text += "(assert ");
    text += ")\n";
  }
  return text;
}

}  // namespace bnn
