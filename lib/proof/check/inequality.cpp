#include "lib/proof/check/inequality.hpp"

#include <algorithm>
#include <utility>

namespace bnn::pb {

void Inequality::add(std::int64_t coefficient, Literal literal) {
  if (coefficient < 0) {
    coefficient = times(coefficient, -1);
    literal = ~literal;
    degree = plus(degree, coefficient);
  }
  if (literal == Literal::constant(true)) degree = plus(degree, -coefficient);
  if (coefficient != 0 && literal.variable() != 0) terms.push_back({coefficient, literal});
}

std::int64_t Inequality::total() const {
  std::int64_t sum = 0;
  for (const Term& term : terms) sum = plus(sum, term.coefficient);
  return sum;
}

Inequality Inequality::negation() const {
  Inequality negated{terms, plus(plus(total(), times(degree, -1)), 1)};
  for (Term& term : negated.terms) term.literal = ~term.literal;
  return negated;
}

void Inequality::divide(std::int64_t divisor) {
  const auto rounded_up = [&](std::int64_t number) {
    return number / divisor + (number % divisor > 0 ? 1 : 0);
  };
  for (Term& term : terms) term.coefficient = rounded_up(term.coefficient);
  degree = rounded_up(degree);
}

Inequality Summation::operator()(std::span<const Multiple> multiples) {
  Inequality sum;
  std::int64_t total = 0;  // no coefficient below can exceed it
  for (const auto& [inequality, factor] : multiples) {
    total = plus(total, times(factor, inequality->total()));
    sum.degree = plus(sum.degree, times(factor, inequality->degree));
  }
  variables_.clear();
  for (const auto& [inequality, factor] : multiples) {
    for (const auto& [coefficient, literal] : inequality->terms) {
      if (literal.code >= coefficients_.size()) coefficients_.resize(4 * (literal.code / 2 + 1UL));
      if ((coefficients_[literal.code] | coefficients_[literal.code ^ 1]) == 0)
        variables_.push_back(literal.variable());
      coefficients_[literal.code] += factor * coefficient;
    }
  }
  std::int64_t cancelled = 0;
  sum.terms.reserve(variables_.size());
  for (const std::uint32_t variable : variables_) {
    const Literal literal = Literal::of(variable);
    const std::int64_t if_true = std::exchange(coefficients_[literal.code], 0);
    const std::int64_t if_false = std::exchange(coefficients_[literal.code + 1], 0);
    cancelled += std::min(if_true, if_false);
    if (if_true != if_false)
      sum.terms.push_back({std::abs(if_true - if_false), if_true > if_false ? literal : ~literal});
  }
  sum.degree = plus(sum.degree, -cancelled);
  return sum;
}

}  // namespace bnn::pb
