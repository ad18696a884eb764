#include "lib/property/region_size.hpp"

#include <boost/multiprecision/cpp_int.hpp>
#include <map>

#include "lib/property/region.hpp"

namespace bnn {
namespace {

// How many ways there are to run up each charge.
template <typename Number>
using Ways = std::map<std::int64_t, Number>;

Ways<std::int64_t> ways_of(const Query& query, const Choice& choice) {
  Ways<std::int64_t> ways;
  const auto add = [&](std::int64_t change, std::int64_t count) {
    ways[query.budget ? charge(query.norm, *query.budget, change) : 0] += count;
  };
  const std::int64_t states = choice.state_count();
  if (!has_pairs(query)) {
    for (std::int64_t state = 0; state < states; ++state) {
      add(choice.cell(state).nearest(choice.origin) - choice.origin, 1);
    }
    return ways;
  }
  add(0, states);
  for (std::int64_t high = 1; high < states && may_change(query, choice.input); ++high) {
    if (choice.coding == Choice::Coding::Binary) {
      add(high, 2 * (states - high));
      continue;
    }
    for (std::int64_t low = 0; low < high; ++low) {
      add(choice.cell(high).low - choice.cell(low).high, 2);
    }
  }
  return ways;
}

}  // namespace

std::string region_size(const Query& query, const Legend& legend) {
  using Big = boost::multiprecision::cpp_int;
  const std::int64_t limit = query.budget.value_or(0);
  Ways<Big> total{{0, 1}};
  for (const Choice& choice : legend.choices) {
    if (choice.side != 0) continue;
    Ways<Big> next;
    for (const auto& [cost, count] : ways_of(query, choice)) {
      const auto end = total.upper_bound(limit - cost);
      for (auto so_far = total.begin(); so_far != end; ++so_far) {
        next[so_far->first + cost] += so_far->second * count;
      }
    }
    total = std::move(next);
  }
  Big size = 0;
  for (const auto& entry : total) size += entry.second;
  return size.str();
}

}  // namespace bnn
