#include "formats/vnnlib/linear.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "formats/io/text.hpp"

namespace bnn {

namespace {

[[noreturn]] void refuse_mixture(const VnnlibTokens& tokens) {
  tokens.refuse(
      "this comparison cannot be encoded exactly; it may bound one input, one output, or the "
      "difference of two outputs");
}

void add_term(LinearTerm& sum, const LinearTerm& term, double sign, const VnnlibTokens& tokens) {
  sum.rounded_size += term.rounded_size;
  if (sum.constant != 0 && term.constant != 0) {
    sum.rounded_size += std::abs(sum.constant) + std::abs(term.constant);
  }
  sum.constant += sign * term.constant;
  for (int i = 0; i < term.part_count; ++i) {
    int place = 0;
    while (place < sum.part_count && sum.parts[place].operand != term.parts[i].operand) ++place;
    if (place == sum.parts.size()) refuse_mixture(tokens);
    if (place == sum.part_count) sum.parts[sum.part_count++] = {term.parts[i].operand, 0};
    sum.parts[place].factor += sign * term.parts[i].factor;
    if (sum.parts[place].factor == 0) sum.parts[place] = sum.parts[--sum.part_count];
  }
}

void scale_term(LinearTerm& term, double factor, bool factor_is_rounded = false) {
  int exponent = 0;
  const bool exact = std::abs(std::frexp(factor, &exponent)) == 0.5 && !factor_is_rounded;
  term.constant *= factor;
  term.rounded_size = term.rounded_size * std::abs(factor) + (exact ? 0 : std::abs(term.constant));
  for (int i = 0; i < term.part_count; ++i) term.parts[i].factor *= factor;
  if (factor == 0) term.part_count = 0;
}

// Outputs are often integers, so 0.3 / 0.1 must be 3 and not the double just below it.
double settled_constant(const LinearTerm& term) {
  if (term.rounded_size == 0) return term.constant;
  const int decimals = std::clamp(13 - static_cast<int>(std::log10(term.rounded_size)), 0, 60);
  return *parse_number(fmt::format("{:.{}f}", term.constant, decimals));
}

void apply_operator(char symbol, LinearTerm& result, LinearTerm next, const VnnlibTokens& tokens) {
  if (symbol == '+' || symbol == '-') return add_term(result, next, symbol == '+' ? 1 : -1, tokens);
  if (symbol == '*' && result.part_count == 0) std::swap(result, next);
  if (next.part_count > 0) tokens.refuse("this term is not linear; multiply by constants only");
  if (symbol == '/' && next.constant == 0) tokens.refuse("a division by zero");
  scale_term(result, symbol == '*' ? next.constant : 1 / next.constant, next.rounded_size > 0);
}

}  // namespace

LinearTerm read_linear_term(VnnlibTokens& tokens, const Declarations& declarations) {
  LinearTerm term;
  if (!tokens.accept('(')) {
    const std::string_view word = tokens.word();
    const auto number = word.front() <= '9' ? parse_number(word) : std::nullopt;
    term.constant = number.value_or(0);
    if (!number) term.parts[term.part_count++] = {declarations.resolve(word), 1};
    return term;
  }
  const std::string_view symbol = tokens.word();
  if (symbol != "+" && symbol != "-" && symbol != "*" && symbol != "/") {
    tokens.refuse("found '{}' in a term; only +, -, * and / are supported", excerpt(symbol));
  }
  term = read_linear_term(tokens, declarations);
  bool alone = true;
  for (; !tokens.accept(')'); alone = false) {
    apply_operator(symbol.front(), term, read_linear_term(tokens, declarations), tokens);
  }
  if (alone && symbol == "-") scale_term(term, -1);
  return term;
}

Assertion compare_terms(const LinearTerm& larger, const LinearTerm& smaller, bool strict,
                        const VnnlibTokens& tokens) {
  LinearTerm term = larger;
  add_term(term, smaller, -1, tokens);
  const LinearTerm::Part first = term.parts[0], second = term.parts[1];
  const bool on_inputs = first.operand.kind == Operand::Kind::Input;
  if (term.part_count > 2 ||
      (term.part_count == 2 &&
       (first.factor != -second.factor || first.operand.kind != second.operand.kind ||
        (on_inputs && first.operand.index != second.operand.index)))) {
    refuse_mixture(tokens);
  }
  const double unit = term.part_count > 0 ? std::abs(first.factor) : 1;
  if (unit != 1) scale_term(term, 1 / unit);
  if (!(std::abs(term.constant) <= FLT_MAX) || !std::isnormal(unit) ||
      !std::isfinite(term.rounded_size)) {
    tokens.refuse("a number here lies outside the range of float32");
  }
  const double offset = 0 - settled_constant(term);
  if (term.part_count == 0) {
    const bool holds = strict ? offset < 0 : offset <= 0;
    return {holds ? Assertion::Kind::All : Assertion::Kind::Any};
  }
  Comparison comparison{.offset = on_inputs ? static_cast<float>(offset) : offset,
                        .strict = strict,
                        .line = tokens.line()};
  (first.factor > 0 ? comparison.left : comparison.right) = first.operand;
  if (term.part_count == 2)
    (first.factor > 0 ? comparison.right : comparison.left) = second.operand;
  return {Assertion::Kind::Compare, comparison};
}

}  // namespace bnn
