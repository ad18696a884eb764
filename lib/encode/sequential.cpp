// The paper's sequential counter (Sinz 2005), with weights: r(i, j) says that the first i terms
// add up to j or more. Only the cells that can still decide a bound are made.
#include <algorithm>

#include "lib/encode/counters.hpp"

namespace bnn {

std::vector<Lit> count_sequentially(Gates& gates, const LinearSum& sum, Bounds bounds) {
  const auto [lowest, highest] = std::minmax_element(bounds.begin(), bounds.end());
  std::vector<Lit> cells(*highest + 1, kFalse);
  cells[0] = kTrue;
  std::int64_t seen = 0;
  for (const Term& term : sum.terms) {
    seen += term.weight;
    const std::int64_t least_needed = std::max<std::int64_t>(1, *lowest - (sum.total - seen));
    for (std::int64_t j = std::min(seen, *highest); j >= least_needed; --j) {
      const Lit before = cells[std::max<std::int64_t>(0, j - term.weight)];
      cells[j] = gates.counter_cell(cells[j], term.lit, before);
      if (Commentary* listener = gates.commentary())
        listener->counted(cells[j], {sum.terms.data(), &term + 1}, j);
    }
  }
  std::vector<Lit> reached;
  for (const std::int64_t bound : bounds) reached.push_back(cells[bound]);
  return reached;
}

}  // namespace bnn
