#include "lib/search/cut/nogoods.hpp"

#include <algorithm>

namespace bnn::search {

void Nogoods::add(std::span<const std::int32_t> lanes) {
  if (size() >= kMost) return;
  for (std::size_t index = 0; index < size(); ++index) {
    if (std::ranges::includes(lanes, at(index))) return;
  }
  lanes_.items.insert(lanes_.items.end(), lanes.begin(), lanes.end());
  lanes_.end_list();
}

void Nogoods::take_from(Nogoods& other) {
  for (std::size_t index = 0; index < other.size(); ++index) add(other.at(index));
  other = {};
}

bool Nogoods::propagate(const SlackTables& tables, Slacks& state, std::vector<int>& queue,
                        Effort& effort) const {
  effort += 3 * static_cast<Effort>(size());
  const auto is_true = [&](std::int32_t lane) { return state.alarms[lane] > 0; };
  for (std::size_t index = 0; index < size(); ++index) {
    const std::span<const std::int32_t> lanes = at(index);
    const auto open = std::find_if_not(lanes.begin(), lanes.end(), is_true);
    if (open == lanes.end()) return false;
    if (state.alarms[*open] < 0 || !std::all_of(open + 1, lanes.end(), is_true)) continue;
    if (!tables.assume(state, ~tables.lit_at(*open), queue, effort)) return false;
  }
  return true;
}

}  // namespace bnn::search
