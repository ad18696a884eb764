#include "lib/proof/plain/formula.hpp"

#include <algorithm>

#include "lib/base/control.hpp"

namespace bnn::pb {
namespace {

// Checking takes some 32 bytes for each.
constexpr std::int64_t kMostTerms = 200'000'000;

}  // namespace

Sum Sum::of(const std::vector<Literal>& literals) {
  Sum sum;
  for (const Literal literal : literals) sum.terms.push_back({1, literal});
  return sum;
}

void Sum::add(const Sum& other, std::int64_t factor) {
  base = plus(base, times(factor, other.base));
  for (const Term& term : other.terms)
    terms.push_back({times(factor, term.coefficient), term.literal});
}

Interval Sum::range() const {
  Interval range{base, base};
  for (const Term& term : terms)
    (term.coefficient < 0 ? range.low : range.high) += term.coefficient;
  return range;
}

Id Formula::require(const Sum& sum, std::int64_t bound, Literal condition) {
  if (outline.inequalities % 256 == 0) throw_if_stopped();
  Inequality inequality{{}, plus(bound, times(sum.base, -1))};
  inequality.terms.reserve(sum.terms.size());
  for (const Term& term : sum.terms) inequality.add(term.coefficient, term.literal);
  inequality = merged_(inequality);
  inequality.degree = std::clamp<std::int64_t>(inequality.degree, 0, inequality.total() + 1);
  inequality.add(inequality.degree, ~condition);
  terms_ += std::ssize(inequality.terms) + 4;
  if (terms_ > kMostTerms) fail("the query's inequalities would have over {} terms", kMostTerms);
  sink_.require(inequality);
  return ++outline.inequalities;
}

Literal Formula::gate(const Sum& sum, std::int64_t may_from, std::int64_t must_from) {
  const Literal out = new_variable();
  outline.gates.push_back({out, require(sum, may_from, out)});
  Sum negated;
  negated.add(sum, -1);
  require(negated, plus(1, times(must_from, -1)), ~out);
  return out;
}

Literal Formula::only_if(const Sum& sum, std::int64_t bound) {
  const Literal out = new_variable();
  outline.conditions.push_back({out, require(sum, bound, out)});
  return out;
}

}  // namespace bnn::pb
