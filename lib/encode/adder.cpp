// The sum in binary (Warners 1998; Een and Sorensson 2006). Each column is a queue: three bits
// leave, their sum joins at the back and their carry joins the next column. That gives a shallow
// tree whose first adders read neighbouring inputs, so neurons with like weights share them.
#include <array>
#include <bit>
#include <map>
#include <optional>

#include "lib/encode/counters.hpp"

namespace bnn {
namespace {

// So many literals of one weight make three bits.
constexpr std::size_t kLeastToCount = 7;

class Columns {
 public:
  // The row's sum holds this one `scale` times.
  Columns(Gates& gates, const LinearSum& sum, FullAdder full_adder, std::int64_t scale = 1)
      : gates_(gates), sum_(sum), full_adder_(full_adder), scale_(scale) {
    column_.reserve(2 * sum.terms.size());
    carries_.reserve(2 * sum.terms.size());
    for (const Term& term : sum.terms) weight_bits_ |= term.weight;
  }

  int places() const {
    return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(sum_.total)));
  }

  // Adds up the column at this place until at most `most` bits are left, and gives those.
  std::span<const Lit> reduce(int place, std::size_t most) {
    column_.clear();
    place_ = place;
    if ((weight_bits_ >> place & 1) != 0) {
      for (const Term& term : sum_.terms) {
        if ((term.weight >> place & 1) != 0) column_.push_back(term.lit);
      }
    }
    column_.insert(column_.end(), carries_.begin(), carries_.end());
    carries_.clear();
    std::size_t next = 0;
    for (; column_.size() - next > most; next += 3) {
      column_.push_back(add(column_[next], column_[next + 1], column_[next + 2]));
    }
    return std::span(column_).subspan(next);
  }

  void carry(Lit lit) { carries_.push_back(lit); }
  // Half of what the bits and a constant bit add up to.
  void carry(Lit lit, std::span<const Lit> bits, int constant) {
    carry(lit);
    explain({bits[0], bits[1], bits.size() == 3 ? bits[2] : kFalse}, {kFalse, lit},
            {-constant, 1 - constant});
  }
  Lit add(Lit a, Lit b, Lit c) { return keep_carry({a, b, c}, (gates_.*full_adder_)(a, b, c)); }
  Lit add(Lit a, Lit b) { return keep_carry({a, b, kFalse}, gates_.half_adder(a, b)); }

 private:
  Lit keep_carry(std::array<Lit, 3> inputs, AdderBits bits) {
    carry(bits.carry);
    explain(inputs, bits, {0, 0});
    return bits.sum;
  }

  void explain(std::array<Lit, 3> in, AdderBits out, Interval lost) const {
    if (gates_.commentary() == nullptr) return;
    const std::array<Term, 5> terms{{{out.carry, -2}, {out.sum, -1}, {in[0]}, {in[1]}, {in[2]}}};
    gates_.commentary()->rewritten(terms, lost, scale_ << place_);
  }

  Gates& gates_;
  const LinearSum& sum_;
  FullAdder full_adder_;
  std::int64_t scale_, weight_bits_ = 0;
  int place_ = 0;
  std::vector<Lit> column_, carries_;
};

Lit reaches(Gates& gates, const std::vector<Lit>& bits, std::int64_t bound) {
  Lit so_far = kTrue;
  for (int place = 0; place < bits.size(); ++place) {
    so_far = (bound >> place & 1) != 0 ? gates.and_gate(bits[place], so_far)
                                       : gates.or_gate(bits[place], so_far);
  }
  return so_far;
}

std::vector<Lit> binary_sum(Gates& gates, const LinearSum& sum, FullAdder full_adder,
                            std::int64_t scale = 1) {
  Columns columns(gates, sum, full_adder, scale);
  std::vector<Lit> bits(columns.places(), kFalse);
  for (int place = 0; place < bits.size(); ++place) {
    const std::span<const Lit> left = columns.reduce(place, 2);
    if (!left.empty()) bits[place] = left.size() == 1 ? left[0] : columns.add(left[0], left[1]);
  }
  return bits;
}

std::vector<Lit> compare_binary_sum(Gates& gates, const LinearSum& sum, Bounds bounds,
                                    FullAdder full_adder) {
  const std::vector<Lit> bits = binary_sum(gates, sum, full_adder);
  std::vector<Lit> reached;
  for (const std::int64_t bound : bounds) reached.push_back(reaches(gates, bits, bound));
  return reached;
}

// sum >= bound exactly when sum + (2^places - bound) carries out of the top place.
Lit reaches_by_carries(Gates& gates, const LinearSum& sum, std::int64_t bound,
                       FullAdder full_adder) {
  Columns columns(gates, sum, full_adder);
  for (int place = 0; place < columns.places(); ++place) {
    const bool plus_one = (-bound >> place & 1) != 0;
    const std::span<const Lit> left = columns.reduce(place, plus_one ? 2 : 3);
    if (left.size() == 3) {
      columns.carry(gates.majority(left[0], left[1], left[2]), left, 0);
    } else if (left.size() == 2) {
      columns.carry(plus_one ? gates.or_gate(left[0], left[1]) : gates.and_gate(left[0], left[1]),
                    left, plus_one ? 1 : 0);
    } else if (left.size() == 1 && plus_one) {
      columns.carry(left[0]);
    }
  }
  Lit overflow = kFalse;
  for (const Lit lit : columns.reduce(columns.places(), sum.terms.size())) {
    overflow = gates.or_gate(overflow, lit);
  }
  return overflow;
}

// A weight puts its literal into a column for each of its bits. Where many literals have one such
// weight, as between two classes with scales of their own, they are counted once instead.
LinearSum count_equal_weights(Gates& gates, const LinearSum& sum, FullAdder full_adder) {
  std::map<std::int64_t, std::vector<Term>> by_weight;
  for (const Term& term : sum.terms) {
    if (std::has_single_bit(static_cast<std::uint64_t>(term.weight))) continue;
    by_weight[term.weight].push_back({term.lit});
  }
  std::erase_if(by_weight, [](const auto& entry) { return entry.second.size() < kLeastToCount; });
  LinearSum shorter = sum;
  std::erase_if(shorter.terms, [&](const Term& term) { return by_weight.contains(term.weight); });
  for (const auto& [weight, equals] : by_weight) {
    const std::vector<Lit> bits =
        binary_sum(gates, {equals, std::ssize(equals)}, full_adder, weight);
    for (int place = 0; place < bits.size(); ++place) {
      shorter.terms.push_back({bits[place], weight << place});
    }
  }
  return shorter;
}

}  // namespace

std::vector<Lit> count_with_adders(Gates& gates, const LinearSum& sum, Bounds bounds) {
  return compare_binary_sum(gates, sum, bounds, &Gates::full_adder);
}

std::vector<Lit> count_with_carries(Gates& gates, const LinearSum& sum, Bounds bounds,
                                    FullAdder full_adder) {
  std::optional<LinearSum> shorter;
  if (is_heavy(sum)) shorter = count_equal_weights(gates, sum, full_adder);
  const LinearSum& added = shorter ? *shorter : sum;
  if (bounds.size() == 1) return {reaches_by_carries(gates, added, bounds.front(), full_adder)};
  return compare_binary_sum(gates, added, bounds, full_adder);
}

double adder_clauses(const LinearSum& sum) {
  constexpr double kForEachBit = 14;
  int bits = 0;
  for (const Term& term : sum.terms) bits += std::popcount(static_cast<std::uint64_t>(term.weight));
  return kForEachBit * bits;
}

}  // namespace bnn
