#include "formats/vnnlib/linear.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <vector>

#include "formats/stream/text.hpp"
#include "lib/base/bisection.hpp"

namespace bnn {

namespace {

// A constant plus multiples of a few variables.
struct LinearTerm {
  struct Part {
    Operand operand;
    double factor = 0;
  };

  std::vector<Part> parts;
  double constant = 0;
  // The size of the constants that went through rounding arithmetic; 0 while it is as written.
  double rounded_size = 0;
};

[[noreturn]] void refuse_mixture(const VnnlibTokens& tokens) {
  tokens.refuse(
      "this comparison cannot be encoded exactly; it may bound one input, a sum of inputs, one "
      "output, or the difference of two outputs");
}

void add_term(LinearTerm& sum, const LinearTerm& term, double sign, const VnnlibTokens& tokens) {
  sum.rounded_size += term.rounded_size;
  if (sum.constant != 0 && term.constant != 0) {
    sum.rounded_size += std::abs(sum.constant) + std::abs(term.constant);
  }
  sum.constant += sign * term.constant;
  for (const LinearTerm::Part& part : term.parts) {
    constexpr std::size_t kMostParts = 4096;
    auto place = std::ranges::find(sum.parts, part.operand, &LinearTerm::Part::operand);
    if (place == sum.parts.end()) place = sum.parts.insert(place, {part.operand, 0});
    if (sum.parts.size() > kMostParts) tokens.refuse("a sum of over {} variables", kMostParts);
    place->factor += sign * part.factor;
    if (place->factor == 0) sum.parts.erase(place);
  }
}

void scale_term(LinearTerm& term, double factor, bool factor_is_rounded = false) {
  int exponent = 0;
  const bool exact = std::abs(std::frexp(factor, &exponent)) == 0.5 && !factor_is_rounded;
  term.constant *= factor;
  term.rounded_size = term.rounded_size * std::abs(factor) + (exact ? 0 : std::abs(term.constant));
  for (LinearTerm::Part& part : term.parts) part.factor *= factor;
  if (factor == 0) term.parts.clear();
}

// Outputs are often integers, so 0.3 / 0.1 must be 3 and not the double just below it.
double settled_constant(const LinearTerm& term) {
  if (term.rounded_size == 0) return term.constant;
  const int decimals = std::clamp(13 - static_cast<int>(std::log10(term.rounded_size)), 0, 60);
  return *parse_number(fmt::format("{:.{}f}", term.constant, decimals));
}

void apply_operator(char symbol, LinearTerm& result, LinearTerm next, const VnnlibTokens& tokens) {
  if (symbol == '+' || symbol == '-') return add_term(result, next, symbol == '+' ? 1 : -1, tokens);
  if (symbol == '*' && result.parts.empty()) std::swap(result, next);
  if (!next.parts.empty()) tokens.refuse("this term is not linear; multiply by constants only");
  if (symbol == '/' && next.constant == 0) tokens.refuse("a division by zero");
  scale_term(result, symbol == '*' ? next.constant : 1 / next.constant, next.rounded_size > 0);
}

LinearTerm linear_form(const VnnlibTerm& term, bool in_float32, const VnnlibTokens& tokens) {
  if (term.variable) return {{LinearTerm::Part{*term.variable, 1}}};
  if (in_float32 && term.variable_count == 0) return {.constant = float32_value(term)};
  if (term.symbol == 0) return {.constant = term.number};
  LinearTerm result = linear_form(term.arguments.front(), in_float32, tokens);
  for (std::size_t i = 1; i < term.arguments.size(); ++i) {
    apply_operator(term.symbol, result, linear_form(term.arguments[i], in_float32, tokens), tokens);
  }
  if (term.symbol == '-' && term.arguments.size() == 1) scale_term(result, -1);
  return result;
}

// Rounding keeps the order, so float32 arithmetic on one variable, or on one difference, moves the
// offset and no more. Bisection finds where to.
Assertion with_float32_offset(Comparison comparison, const VnnlibTerm& larger,
                              const VnnlibTerm& smaller) {
  const Operand operand = comparison.left ? *comparison.left : *comparison.right;
  const InputValue last = float_ordinal(FLT_MAX);
  const InputValue low = first_passing({-last, last}, [&](InputValue ordinal) {
    const float value = float_from_ordinal(comparison.left ? ordinal : -ordinal);
    return holds_in_float32(larger, smaller, comparison.strict, {{{operand, value}}});
  });
  if (low == -last || low > last) return {low > last ? Assertion::Kind::Any : Assertion::Kind::All};
  const float least = float_from_ordinal(low);
  comparison.strict = low == 1;
  comparison.offset = low == 1 ? 0 : least;
  if (comparison.left && comparison.right && comparison.offset != 0) {
    // The least exact difference that rounds to `least`.
    const double halfway = (comparison.offset + float_from_ordinal(low - 1)) / 2;
    const bool rounds_up = static_cast<float>(halfway) == least;
    comparison.offset = rounds_up ? halfway : std::nextafter(halfway, HUGE_VAL);
  }
  return {Assertion::Kind::Compare, comparison};
}

// Several inputs, each added or subtracted once, unless they are one input of two networks.
std::optional<Comparison> as_input_sum(const LinearTerm& term) {
  Comparison comparison;
  for (const auto& [operand, factor] : term.parts) {
    if (operand.kind != Operand::Kind::Input || std::abs(factor) != 1) return std::nullopt;
    comparison.sum.push_back({operand, factor > 0 ? 1 : -1});
  }
  const std::vector<Summand>& sum = comparison.sum;
  const bool is_tie =
      sum.size() == 2 && sum[0].input.index == sum[1].input.index && sum[0].sign != sum[1].sign;
  return sum.size() < 2 || is_tie ? std::nullopt : std::optional(std::move(comparison));
}

}  // namespace

Assertion compare_terms(const VnnlibTerm& larger, const VnnlibTerm& smaller, bool strict,
                        const VnnlibTokens& tokens, Vnnlib& file) {
  const int variable_count = larger.variable_count + smaller.variable_count;
  const bool in_float32 = variable_count > 0 && larger.is_float32 && smaller.is_float32;
  LinearTerm term = linear_form(larger, in_float32, tokens);
  add_term(term, linear_form(smaller, in_float32, tokens), -1, tokens);
  const int part_count = static_cast<int>(term.parts.size());
  if (std::optional<Comparison> sum = as_input_sum(term)) {
    sum->offset = 0 - settled_constant(term);
    sum->strict = strict;
    sum->line = tokens.line();
    if (in_float32 && (sum->offset != std::round(sum->offset) || variable_count > part_count))
      tokens.refuse(
          "float32 rounding can change this sum of inputs; compare it with a whole number, or "
          "declare them as real");
    return {Assertion::Kind::Compare, std::move(*sum)};
  }
  term.parts.resize(std::max(part_count, 2));
  const LinearTerm::Part first = term.parts[0], second = term.parts[1];
  const bool on_inputs = first.operand.kind == Operand::Kind::Input;
  if (part_count > 2 ||
      (part_count == 2 &&
       (first.factor != -second.factor || first.operand.kind != second.operand.kind ||
        (on_inputs && first.operand.index != second.operand.index)))) {
    refuse_mixture(tokens);
  }
  const int bare_count = larger.variable.has_value() + smaller.variable.has_value();
  const bool rounds = in_float32 && bare_count < variable_count;
  const bool rounds_one_value =
      variable_count == 1 ||
      (variable_count == 2 && (rests_on_difference(larger) || rests_on_difference(smaller)));
  if (rounds && !rounds_one_value && (on_inputs || variable_count > part_count)) {
    tokens.refuse(
        "float32 rounding inside these terms can change the comparison; compare one variable or "
        "the difference (- a b) with a constant, or declare them as real");
  }
  const double unit = part_count > 0 ? std::abs(first.factor) : 1;
  if (unit != 1) scale_term(term, 1 / unit);
  if (!(std::abs(term.constant) <= FLT_MAX) || !std::isnormal(unit) ||
      !std::isfinite(term.rounded_size)) {
    tokens.refuse("a number here lies outside the range of float32");
  }
  const double offset = 0 - (in_float32 ? term.constant : settled_constant(term));
  if (part_count == 0) {
    const bool holds = strict ? offset < 0 : offset <= 0;
    return {holds ? Assertion::Kind::All : Assertion::Kind::Any};
  }
  Comparison comparison{.offset = offset, .strict = strict, .line = tokens.line()};
  (first.factor > 0 ? comparison.left : comparison.right) = first.operand;
  if (part_count == 2) (first.factor > 0 ? comparison.right : comparison.left) = second.operand;
  if (rounds && rounds_one_value) return with_float32_offset(comparison, larger, smaller);
  if (rounds) {
    file.rounded_sums.push_back(
        std::make_shared<RoundedSum>(RoundedSum{larger, smaller, comparison}));
  }
  return {Assertion::Kind::Compare, comparison};
}

}  // namespace bnn
