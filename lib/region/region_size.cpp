#include "lib/region/region_size.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <map>
#include <set>

#include "lib/base/control.hpp"
#include "lib/region/series.hpp"

namespace bnn {
namespace {

// How many ways there are to run up each charge.
template <typename Number>
using Ways = std::map<std::int64_t, Number>;

using Big = boost::multiprecision::cpp_int;

Ways<Big> product(const Ways<Big>& total, const Ways<std::int64_t>& ways, std::int64_t limit) {
  Ways<Big> next;
  for (const auto& [cost, count] : ways) {
    throw_if_stopped();
    const auto end = total.upper_bound(limit - cost);
    auto place = next.begin();
    for (auto so_far = total.begin(); so_far != end; ++so_far) {
      while (place != next.end() && place->first < so_far->first + cost) ++place;
      place = next.try_emplace(place, so_far->first + cost);
      place->second += so_far->second * count;
    }
  }
  return next;
}

// Under L1 long runs of charges have equally many ways. Multiplying by where the runs change and
// then summing up gives the same product in far fewer steps.
Ways<Big> with_choice(const Ways<Big>& total, const Ways<std::int64_t>& ways, std::int64_t limit) {
  Ways<std::int64_t> changes = ways;
  for (const auto& [cost, count] : ways) changes[cost + 1] -= count;
  std::erase_if(changes, [](const auto& change) { return change.second == 0; });
  if (changes.size() >= ways.size()) return product(total, ways, limit);
  Ways<Big> next = product(total, changes, limit);
  for (auto entry = next.begin(); entry != next.end() && entry->first < limit; ++entry) {
    if (entry->second == 0) continue;
    next.try_emplace(std::next(entry), entry->first + 1)->second += entry->second;
  }
  return next;
}

class RegionCount {
 public:
  RegionCount(const Legend& legend, bool pairs, Norm norm, std::optional<std::int64_t> budget,
              const Limits& limits)
      : pairs_(pairs), norm_(norm), budget_(budget), limits_(limits) {
    for (const Choice& choice : legend.choices) {
      if (choice.is_flip()) {
        ++weights_;
      } else if (choice.side == 1) {
        paired_.insert(choice.input);
      } else {
        choices_[choice.input] = &choice;
      }
    }
  }

  Big total() const {
    return (limits_.patch ? within_patches(*limits_.patch) : within(choices_)) *
           subsets<Big>(weights_, limits_.weight_flips);
  }

 private:
  using Choices = std::map<int, const Choice*>;

  std::int64_t charged(std::int64_t change) const {
    return budget_ ? charge(norm_, *budget_, change) : 0;
  }

  // An input that both points of a pair share costs nothing.
  Ways<std::int64_t> ways_of(const Choice& choice) const {
    Ways<std::int64_t> ways;
    const std::int64_t states = choice.state_count();
    if (!pairs_) {
      for (std::int64_t state = 0; state < states; ++state)
        ++ways[charged(choice.change_to(state))];
      return ways;
    }
    ways[0] = states;
    const int directions = limits_.order(choice.input).sign == 0 ? 2 : 1;
    const auto add = [&](std::int64_t gap, std::int64_t count) {
      if (gap <= limits_.radius(choice.input)) ways[charged(gap)] += directions * count;
    };
    for (std::int64_t high = 1; high < states && paired_.contains(choice.input); ++high) {
      if (choice.is_binary()) {
        add(high, states - high);
        continue;
      }
      for (std::int64_t low = 0; low < high; ++low)
        add(gap_between(choice.cell(low), choice.cell(high)), 1);
    }
    return ways;
  }

  // The 1 stays, or moves from one of the members that can change to another.
  Ways<std::int64_t> ways_of(const OneHotGroup& group) const {
    std::vector<int> members = group.inputs;
    std::erase_if(members, [&](int input) { return !choices_.contains(input); });
    std::vector<int> starts = members;
    const auto is_cold = [&](int input) { return choices_.at(input)->origin == 0; };
    const bool has_centre =
        members.size() < group.inputs.size() || !std::ranges::all_of(members, is_cold);
    if (has_centre && (!pairs_ || std::ranges::all_of(members, is_cold)))
      std::erase_if(starts, is_cold);
    Ways<std::int64_t> ways{{0, std::max<std::int64_t>(std::ssize(starts), 1)}};
    const auto moves = [&](int input, int sign) {
      return pairs_ ? paired_.contains(input) && limits_.order(input).sign != -sign : has_centre;
    };
    for (const int from : starts) {
      for (const int to : members) {
        if (from != to && moves(from, -1) && moves(to, 1)) ++ways[2 * charged(1)];
      }
    }
    return ways;
  }

  Big within(Choices choices) const {
    Ways<Big> total{{0, 1}};
    for (const OneHotGroup& group : limits_.groups) {
      total = with_choice(total, ways_of(group), budget_.value_or(0));
      for (const int input : group.inputs) choices.erase(input);
    }
    for (const auto& [input, choice] : choices)
      total = with_choice(total, ways_of(*choice), budget_.value_or(0));
    Big size = 0;
    for (const auto& entry : total) size += entry.second;
    return size;
  }

  // Inclusion and exclusion: what two neighbouring positions share is taken off again.
  Big within_patches(const Patch& patch) const {
    const int last_row = std::ranges::max(patch.rows),
              last_column = std::ranges::max(patch.columns);
    const auto part = [&](Interval rows, Interval columns) {
      Choices inside;
      for (const auto& entry : choices_) {
        if (rows.contains(patch.rows[entry.first]) && columns.contains(patch.columns[entry.first]))
          inside.insert(entry);
      }
      return within(std::move(inside));
    };
    Big size = 0;
    for (Interval rows{0, patch.height - 1}; rows.high <= last_row; ++rows.low, ++rows.high) {
      for (Interval columns{0, patch.width - 1}; columns.high <= last_column;
           ++columns.low, ++columns.high) {
        const Interval upper{rows.low, rows.high - 1}, left{columns.low, columns.high - 1};
        size += part(rows, columns);
        if (rows.low > 0) size -= part(upper, columns);
        if (columns.low > 0) size -= part(rows, left);
        if (rows.low > 0 && columns.low > 0) size += part(upper, left);
      }
    }
    return size;
  }

  bool pairs_;
  Norm norm_;
  std::optional<std::int64_t> budget_;
  const Limits& limits_;
  Choices choices_;  // of the first side, by input
  std::set<int> paired_;
  int weights_ = 0;
};

}  // namespace

std::string region_size(const Legend& legend, bool pairs, Norm norm,
                        std::optional<std::int64_t> budget, const Limits& limits) {
  return RegionCount(legend, pairs, norm, budget, limits).total().str();
}

}  // namespace bnn
