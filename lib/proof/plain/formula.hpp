// Variables, and the few shapes of inequality that the plain translation writes.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "lib/proof/plain/translate.hpp"

namespace bnn::pb {

inline constexpr Literal kAlways = Literal::constant(true), kNever = Literal::constant(false);

// The base, plus the coefficients of the literals that hold. They have either sign.
struct Sum {
  std::int64_t base = 0;
  std::vector<Term> terms;

  // How many of the literals hold.
  static Sum of(const std::vector<Literal>& literals);
  void add(const Sum& other, std::int64_t factor);
  Interval range() const;
};

// The least of the integers that is not ruled out, or the one after them. To rule out one is to
// rule out all below it.
template <typename Test>
std::int64_t first_left(Interval integers, Test rules_out) {
  while (integers.low <= integers.high) {
    const std::int64_t middle = std::midpoint(integers.low, integers.high);
    rules_out(middle) ? integers.low = middle + 1 : integers.high = middle - 1;
  }
  return integers.low;
}

class Formula {
 public:
  explicit Formula(FormulaSink& sink) : sink_(sink) {}

  Literal new_variable() { return Literal::of(++outline.variables); }
  // The sum is at least the bound, if the condition holds.
  Id require(const Sum& sum, std::int64_t bound, Literal condition = kAlways);
  void clause(const std::vector<Literal>& literals) { require(Sum::of(literals), 1); }

  // A new variable. It holds only if the sum reaches `may_from`, and fails only if the sum stays
  // below `must_from`.
  Literal gate(const Sum& sum, std::int64_t may_from, std::int64_t must_from);
  Literal reaches(const Sum& sum, std::int64_t bound) { return gate(sum, bound, bound); }
  Literal any(const std::vector<Literal>& literals) { return reaches(Sum::of(literals), 1); }
  Literal both(Literal a, Literal b) { return reaches(Sum::of({a, b}), 2); }

  // A new variable that holds only if the sum reaches the bound. The goal needs no more.
  Literal only_if(const Sum& sum, std::int64_t bound);
  Literal only_if_any(const std::vector<Literal>& parts) { return only_if(Sum::of(parts), 1); }
  Literal only_if_all(const std::vector<Literal>& parts) {
    return only_if(Sum::of(parts), std::ssize(parts));
  }

  Outline outline;

 private:
  FormulaSink& sink_;
  Summation merged_;
  std::int64_t terms_ = 0;
};

}  // namespace bnn::pb
