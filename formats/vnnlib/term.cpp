#include "formats/vnnlib/term.hpp"

#include <algorithm>

#include "formats/stream/text.hpp"

namespace bnn {

VnnlibTerm read_term(VnnlibTokens& tokens, Declarations& declarations) {
  if (!tokens.accept('(')) {
    const std::string_view word = tokens.word();
    const auto number = word.front() <= '9' ? parse_number(word) : std::nullopt;
    if (number) return {.number = *number};
    const Operand operand = declarations.resolve(word);
    return {
        .variable = operand, .variable_count = 1, .is_float32 = declarations.is_float32(operand)};
  }
  const std::string_view symbol = tokens.word();
  if (symbol != "+" && symbol != "-" && symbol != "*" && symbol != "/") {
    tokens.refuse("found '{}' in a term; only +, -, * and / are supported", excerpt(symbol));
  }
  VnnlibTerm term{symbol.front()};
  do {
    const VnnlibTerm& argument = term.arguments.emplace_back(read_term(tokens, declarations));
    term.variable_count += argument.variable_count;
    term.is_float32 &= argument.is_float32;
  } while (!tokens.accept(')'));
  return term;
}

float float32_value(const VnnlibTerm& term, const OperandValues& values) {
  if (term.variable) {
    const auto* found =
        std::ranges::find(values, *term.variable, &std::pair<Operand, float>::first);
    return found == values.end() ? 0 : found->second;
  }
  if (term.symbol == 0) return static_cast<float>(term.number);
  float result = float32_value(term.arguments.front(), values);
  // The standard defines (- a b c) as a - (b + c).
  float subtracted = 0;
  for (std::size_t i = 1; i < term.arguments.size(); ++i) {
    const float next = float32_value(term.arguments[i], values);
    if (term.symbol == '+') result += next;
    if (term.symbol == '-') subtracted += next;
    if (term.symbol == '*') result *= next;
    if (term.symbol == '/') result /= next;
  }
  return term.symbol == '-' && term.arguments.size() == 1 ? -result : result - subtracted;
}

bool holds_in_float32(const VnnlibTerm& larger, const VnnlibTerm& smaller, bool strict,
                      const OperandValues& values) {
  const float a = float32_value(larger, values), b = float32_value(smaller, values);
  return strict ? a > b : a >= b;
}

bool rests_on_difference(const VnnlibTerm& term) {
  const std::vector<VnnlibTerm>& arguments = term.arguments;
  if (term.variable_count != 2) return false;
  if (term.symbol == '-' && arguments.size() == 2 && arguments[0].variable &&
      arguments[1].variable) {
    return true;
  }
  return std::any_of(arguments.begin(), arguments.end(), rests_on_difference);
}

}  // namespace bnn
