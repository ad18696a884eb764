#include "lib/circuit/linear_sum.hpp"

#include <algorithm>
#include <numeric>

namespace bnn {

void LinearSum::clear() {
  terms.clear();
  offset = 0;
}

// Terms on one variable must come one after another.
inline void LinearSum::add(Lit lit, std::int64_t weight) {
  if (!terms.empty() && terms.back().lit.var() == lit.var()) {
    const Term earlier = terms.back();
    terms.pop_back();
    if (earlier.lit != lit) offset += earlier.weight;
    weight += earlier.lit == lit ? earlier.weight : -earlier.weight;
  }
  if (weight == 0) return;
  offset += std::min<std::int64_t>(weight, 0);
  terms.push_back({lit ^ (weight < 0), std::abs(weight)});
}

void LinearSum::divide() {
  divisor = terms.empty() ? 1 : terms.front().weight;
  total = 0;
  for (const Term& term : terms) {
    if (term.weight != divisor && divisor != 1) divisor = std::gcd(divisor, term.weight);
    total += term.weight;
  }
  if (divisor == 1) return;
  total /= divisor;
  for (Term& term : terms) term.weight = term.weight == divisor ? 1 : term.weight / divisor;
}

void LinearSum::assign_row(const Block& block, int row) {
  clear();
  for (const BlockInput& input : block.inputs) add(input.lit, block.weight(row, input));
  divide();
}

void LinearSum::assign_terms(std::vector<Term> any_terms) {
  clear();
  std::sort(any_terms.begin(), any_terms.end());
  for (const Term& term : any_terms) {
    if (term.lit == kTrue) offset += term.weight;
    if (!term.lit.is_constant()) add(term.lit, term.weight);
  }
  divide();
}

std::int64_t LinearSum::reduced(std::int64_t bound) const {
  if (bound <= offset) return 0;
  return std::min((bound - offset - 1) / divisor + 1, total + 1);
}

std::int64_t LinearSum::saturate(std::int64_t bound) {
  if (bound <= 0 || bound > total) return bound;
  // A literal can at most make the gate hold alone, or make it fail alone.
  total = 0;
  for (Term& term : terms) total += term.weight = std::min(term.weight, bound);
  const std::int64_t fatal = total - bound + 1;
  for (Term& term : terms) {
    bound -= std::max<std::int64_t>(term.weight - fatal, 0);
    term.weight = std::min(term.weight, fatal);
  }
  offset = 0;
  divide();
  bound = reduced(bound);
  divisor = 1;
  return bound;
}

}  // namespace bnn
