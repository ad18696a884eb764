// The totalizer (Bailleux and Boufkhad 2003): a tree of sums in unary, cut off at the largest
// bound. A weight is a leaf that repeats its literal.
#include <algorithm>
#include <array>

#include "lib/encode/counters.hpp"

namespace bnn {
namespace {

constexpr std::size_t kLengthBits = 10;

// Entry i holds when the number is over i.
using Unary = std::vector<Lit>;

void define_digit(Gates& gates, Lit out, int total, const Unary& a, const Unary& b) {
  const int a_size = static_cast<int>(a.size());
  const int b_size = static_cast<int>(b.size());
  std::array<Lit, 3> clause;
  for (int i = std::max(0, total - b_size); i <= std::min(total, a_size); ++i) {
    int size = 0;
    clause[size++] = out;
    if (i > 0) clause[size++] = ~a[i - 1];
    if (i < total) clause[size++] = ~b[total - i - 1];
    gates.add(std::span(clause.data(), size));
  }
  // A side that was cut off is as long as any total, so a missing digit really is false.
  for (int i = std::max(0, total - 1 - b_size); i <= std::min(total - 1, a_size); ++i) {
    int size = 0;
    clause[size++] = ~out;
    if (i < a_size) clause[size++] = a[i];
    if (total - 1 - i < b_size) clause[size++] = b[total - 1 - i];
    gates.add(std::span(clause.data(), size));
  }
}

}  // namespace

std::vector<Lit> count_with_totalizer(Gates& gates, const LinearSum& sum, Bounds bounds) {
  const std::int64_t highest = *std::max_element(bounds.begin(), bounds.end());
  std::vector<Unary> leaves;
  for (const Term& term : sum.terms) leaves.emplace_back(std::min(term.weight, highest), term.lit);

  const Unary root = merge_pairwise(std::move(leaves), [&](const Unary& a, const Unary& b) {
    Unary merged(std::min<std::size_t>(a.size() + b.size(), highest));
    // A first digit and a length name a side. Lengths too long for a key make the merge unique.
    const std::size_t lengths = (a.size() << kLengthBits | b.size()) << kLengthBits | merged.size();
    const bool fits = merged.size() >> kLengthBits == 0;
    const GateKey key{GateKind::Merge, a[0], b[0], fits ? kTrue : gates.new_variable(),
                      static_cast<std::uint32_t>(lengths)};
    const auto [first, is_new] = gates.find_or_add(key, static_cast<int>(merged.size()));
    for (int digit = 0; digit < merged.size(); ++digit) {
      merged[digit] = following(first, digit);
      if (is_new) define_digit(gates, merged[digit], digit + 1, a, b);
    }
    return merged;
  });
  std::vector<Lit> reached;
  for (const std::int64_t bound : bounds) reached.push_back(root[bound - 1]);
  return reached;
}

}  // namespace bnn
