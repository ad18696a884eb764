#include "lib/region/region_size.hpp"

#include <boost/multiprecision/cpp_int.hpp>
#include <map>
#include <set>

#include "lib/base/control.hpp"

namespace bnn {
namespace {

// How many ways there are to run up each charge.
template <typename Number>
using Ways = std::map<std::int64_t, Number>;

Ways<std::int64_t> ways_of(const Choice& choice, bool is_pair, Norm norm,
                           std::optional<std::int64_t> budget) {
  Ways<std::int64_t> ways;
  const auto add = [&](std::int64_t change, std::int64_t count) {
    ways[budget ? charge(norm, *budget, change) : 0] += count;
  };
  const std::int64_t states = choice.state_count();
  if (!is_pair) {
    for (std::int64_t state = 0; state < states; ++state) add(choice.change_to(state), 1);
    return ways;
  }
  add(0, states);
  for (std::int64_t high = 1; high < states; ++high) {
    if (choice.is_binary()) {
      add(high, 2 * (states - high));
      continue;
    }
    for (std::int64_t low = 0; low < high; ++low) {
      add(gap_between(choice.cell(low), choice.cell(high)), 2);
    }
  }
  return ways;
}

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

}  // namespace

std::string region_size(const Legend& legend, bool pairs, Norm norm,
                        std::optional<std::int64_t> budget) {
  std::set<int> paired;
  for (const Choice& choice : legend.choices) {
    if (choice.side == 1) paired.insert(choice.input);
  }
  Ways<Big> total{{0, 1}};
  for (const Choice& choice : legend.choices) {
    if (choice.side == 1) continue;
    // An input that both points of a pair share costs nothing.
    const bool is_pair = paired.contains(choice.input);
    total = with_choice(total,
                        ways_of(choice, is_pair, norm, pairs && !is_pair ? std::nullopt : budget),
                        budget.value_or(0));
  }
  Big size = 0;
  for (const auto& entry : total) size += entry.second;
  return size.str();
}

}  // namespace bnn
