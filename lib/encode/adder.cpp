// The sum in binary (Warners 1998; Een and Sorensson 2006). Each column is a queue: three bits
// leave, their sum joins at the back and their carry joins the next column. That gives a shallow
// tree whose first adders read neighbouring inputs, so neurons with like weights share them.
#include <bit>

#include "lib/encode/counters.hpp"

namespace bnn {
namespace {

std::vector<Lit> binary_sum(Gates& gates, const LinearSum& sum) {
  std::vector<Lit> bits(std::bit_width(static_cast<std::uint64_t>(sum.total)), kFalse);
  std::vector<Lit> column, carries;
  column.reserve(2 * sum.terms.size());
  carries.reserve(2 * sum.terms.size());
  std::int64_t weight_bits = 0;
  for (const Term& term : sum.terms) weight_bits |= term.weight;
  for (int place = 0; place < bits.size(); ++place) {
    column.clear();
    if ((weight_bits >> place & 1) != 0) {
      for (const Term& term : sum.terms) {
        if ((term.weight >> place & 1) != 0) column.push_back(term.lit);
      }
    }
    column.insert(column.end(), carries.begin(), carries.end());
    carries.clear();
    for (std::size_t next = 0; next + 1 < column.size();) {
      const bool three = next + 2 < column.size();
      const AdderBits added =
          three ? gates.full_adder(column[next], column[next + 1], column[next + 2])
                : gates.half_adder(column[next], column[next + 1]);
      next += three ? 3 : 2;
      column.push_back(added.sum);
      carries.push_back(added.carry);
    }
    if (!column.empty()) bits[place] = column.back();
  }
  return bits;
}

Lit reaches(Gates& gates, const std::vector<Lit>& bits, std::int64_t bound) {
  Lit so_far = kTrue;
  for (int place = 0; place < bits.size(); ++place) {
    so_far = (bound >> place & 1) != 0 ? gates.both(bits[place], so_far)
                                       : gates.either(bits[place], so_far);
  }
  return so_far;
}

}  // namespace

std::vector<Lit> count_with_adders(Gates& gates, const LinearSum& sum, Bounds bounds) {
  const std::vector<Lit> bits = binary_sum(gates, sum);
  std::vector<Lit> reached;
  for (const std::int64_t bound : bounds) reached.push_back(reaches(gates, bits, bound));
  return reached;
}

}  // namespace bnn
