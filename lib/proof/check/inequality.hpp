// Linear inequalities over 0/1 variables, in 64-bit integers whose overflow is an error.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/proof/check/invalid_proof.hpp"

namespace bnn::pb {

inline std::int64_t plus(std::int64_t a, std::int64_t b) {
  if (__builtin_add_overflow(a, b, &a)) proof::reject("a sum does not fit in 64 bits");
  return a;
}

inline std::int64_t times(std::int64_t a, std::int64_t b) {
  if (__builtin_mul_overflow(a, b, &a)) proof::reject("a product does not fit in 64 bits");
  return a;
}

// Variables are numbered from 1. Variable 0 stands for the constants, which no term holds.
struct Literal {
  std::uint32_t code = 0;

  static constexpr Literal of(std::uint32_t variable) { return {2 * variable}; }
  static constexpr Literal constant(bool value) { return {value ? 0U : 1U}; }
  std::uint32_t variable() const { return code / 2; }
  bool negated() const { return code % 2 != 0; }
  Literal operator~() const { return {code ^ 1}; }
  auto operator<=>(const Literal&) const = default;
};

struct Term {
  std::int64_t coefficient = 1;
  Literal literal;
};

// The terms add up to at least the degree. Coefficients are positive.
struct Inequality {
  std::vector<Term> terms;
  std::int64_t degree = 0;

  // Takes any coefficient, and a constant too.
  void add(std::int64_t coefficient, Literal literal);
  std::int64_t total() const;
  bool is_contradiction() const { return total() < degree; }
  bool is_clause() const { return degree == 1 && total() == std::ssize(terms); }
  Inequality negation() const;
  // Rounds up.
  void divide(std::int64_t divisor);
};

struct Multiple {
  const Inequality* inequality = nullptr;
  std::int64_t factor = 1;  // positive
};

// Adds up inequalities. The sum has one term for each variable, in the order of their first use.
class Summation {
 public:
  Inequality operator()(std::span<const Multiple> multiples);
  Inequality operator()(const Inequality& alone) { return (*this)({{Multiple{&alone}}}); }

 private:
  std::vector<std::int64_t> coefficients_;  // by literal; all 0 between calls
  std::vector<std::uint32_t> variables_;
};

}  // namespace bnn::pb
