// The totalizer (Bailleux and Boufkhad 2003): a tree of sums in unary. Each node has only the
// digits that can decide a bound. A weight is a leaf that repeats its literal.
#include <algorithm>
#include <array>
#include <utility>

#include "lib/encode/counters.hpp"

namespace bnn {
namespace {

// A number in 0..total, of which only some digits are made.
struct Window {
  std::int64_t total = 0;
  std::int64_t first = 1;
  Unary digits;

  Lit at_least(std::int64_t value) const {
    return value <= 0 || value > total ? Lit::constant(value <= 0) : digits[value - first];
  }
  // The same for total minus the number, if `mirrored`.
  Lit at_least(std::int64_t value, bool mirrored) const {
    return mirrored ? ~at_least(total - value + 1) : at_least(value);
  }
};

// The least ways in which two numbers reach a value together, as pairs of their digits.
using Shares = std::vector<std::pair<Lit, Lit>>;

void list_shares(const Window& a, const Window& b, std::int64_t value, bool mirrored,
                 Shares& shares) {
  shares.clear();
  for (std::int64_t i = std::max<std::int64_t>(0, value - b.total); i <= std::min(value, a.total);
       ++i) {
    const std::pair share{a.at_least(i, mirrored), b.at_least(value - i, mirrored)};
    if (!shares.empty() && shares.back().second == share.second) continue;
    if (!shares.empty() && shares.back().first == share.first) shares.pop_back();
    shares.push_back(share);
  }
}

// Leaves that come from tables may have a variable in common.
void add_shares(Gates& gates, Lit out, const Shares& shares) {
  for (const auto& [a, b] : shares) {
    if (a == ~b) continue;
    std::array<Lit, 3> clause{out};
    std::size_t size = 1;
    if (a != kTrue) clause[size++] = ~a;
    if (b != kTrue && b != a) clause[size++] = ~b;
    gates.add(std::span(clause.data(), size));
  }
}

std::int64_t total_of(std::span<const Unary> leaves) {
  std::int64_t total = 0;
  for (const Unary& leaf : leaves) total += std::ssize(leaf);
  return total;
}

void explain_digit(const Gates& gates, std::span<const Unary> leaves, const Window& sum) {
  if (gates.commentary() == nullptr) return;
  std::vector<Term> terms;
  for (const Unary& leaf : leaves) {
    for (const Lit lit : leaf) terms.push_back({lit});
  }
  gates.commentary()->counted(sum.digits.back(), terms, sum.first + std::ssize(sum.digits) - 1);
}

// The sum, with the digits for the values `low` to `high`.
Window add_up(Gates& gates, std::span<const Unary> leaves, std::int64_t low, std::int64_t high) {
  if (leaves.empty()) return {};
  Window sum{total_of(leaves)};
  if (leaves.size() == 1) return {sum.total, 1, leaves.front()};
  sum.first = std::max<std::int64_t>(low, 1);
  high = std::min(high, sum.total);
  if (sum.first > high) return sum;
  const auto left = leaves.first(leaves.size() / 2);
  const auto right = leaves.subspan(left.size());
  const Window a = add_up(gates, left, sum.first - total_of(right), high);
  const Window b = add_up(gates, right, sum.first - a.total, high);
  Shares reaching, before, missing;
  for (std::int64_t value = sum.first; value <= high; ++value) {
    std::swap(reaching, before);
    list_shares(a, b, value, false, reaching);
    // The weights skip the value before this one.
    if (reaching == before) {
      sum.digits.push_back(sum.digits.back());
    } else {
      list_shares(a, b, sum.total - value + 1, true, missing);
      sum.digits.push_back(gates.new_variable());
      add_shares(gates, sum.digits.back(), reaching);
      add_shares(gates, ~sum.digits.back(), missing);
    }
    explain_digit(gates, leaves, sum);
  }
  return sum;
}

}  // namespace

std::vector<Lit> add_in_unary(Gates& gates, std::vector<Term> terms, std::vector<Unary> numbers,
                              Bounds bounds) {
  // Sums of equal weights have the fewest values.
  std::stable_sort(terms.begin(), terms.end(),
                   [](const Term& a, const Term& b) { return a.weight > b.weight; });
  std::erase(numbers, Unary());
  for (const Term& term : terms) numbers.emplace_back(term.weight, term.lit);
  const auto [lowest, highest] = std::minmax_element(bounds.begin(), bounds.end());
  const Window sum = add_up(gates, numbers, *lowest, *highest);
  std::vector<Lit> reached;
  for (const std::int64_t bound : bounds) reached.push_back(sum.at_least(bound));
  return reached;
}

double totalizer_clauses(const LinearSum& sum, Bounds bounds) {
  const auto [lowest, highest] = std::minmax_element(bounds.begin(), bounds.end());
  return 2 * static_cast<double>(sum.total) *
         static_cast<double>(std::min(*highest, sum.total - *lowest + 1));
}

}  // namespace bnn
