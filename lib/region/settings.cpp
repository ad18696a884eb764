#include "lib/region/settings.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "lib/base/control.hpp"

namespace bnn {
namespace {

std::int64_t setting_count(const Choice& choice) {
  return choice.is_binary() ? std::int64_t{1} << choice.variables.size() : choice.state_count();
}

}  // namespace

Settings::Settings(const Circuit& circuit, std::span<const Var> variables)
    : circuit_(circuit), budget_(circuit.budget ? circuit.budget->limit : 0), picks_(budget_) {
  std::map<int, Sides> by_input;
  for (const Choice& choice : circuit.legend.choices) by_input[choice.input].push_back(choice);
  std::set<Var> others(variables.begin(), variables.end());
  for (auto& entry : by_input) {
    const std::size_t before = others.size();
    for (const Choice& choice : entry.second) {
      for (const Var var : choice.variables) others.erase(var);
    }
    if (others.size() < before) inputs_.push_back(std::move(entry.second));
  }
  for (const Var var : others)
    inputs_.push_back({Choice{0, -1, {0, 1}, 0, {var}, Thresholds{{1}}}});
  for (const Sides& input : inputs_) set(input, 0);
}

void Settings::set(const Sides& input, std::int64_t setting) {
  for (const Choice& choice : input) {
    const std::int64_t home = choice.state_of(choice.origin), count = setting_count(choice);
    for (int i = 0; i < std::ssize(choice.variables); ++i) {
      const bool holds = choice.is_binary() ? choice.holds(home, i) != ((setting >> i & 1) != 0)
                                            : choice.holds((home + setting) % count, i);
      assignment_.set(Lit(choice.variables[i]) ^ !holds);
    }
    setting /= count;
  }
}

// An input that both points of a pair share costs nothing.
std::int64_t Settings::cost_of(const Sides& input) const {
  const Choice& first = input.front();
  if (!circuit_.budget || first.input < 0) return 0;
  const auto cell = [&](const Choice& side) { return side.cell(side.state_in(assignment_)); };
  const Interval from = circuit_.pairs ? cell(first) : Interval{first.origin, first.origin};
  return charge(circuit_.norm, budget_, gap_between(from, cell(input.back())));
}

bool Settings::list_next_input() {
  constexpr std::int64_t kMostSettings = 1 << 22;
  if (has_seen_all()) return false;
  throw_if_stopped();
  const Sides& input = inputs_[listed_];
  std::int64_t count = 1;
  for (const Choice& side : input) count *= std::min(setting_count(side), kMostSettings + 1);
  if (count > kMostSettings) return false;
  ++listed_;
  std::vector<std::pair<std::int64_t, std::int64_t>> priced;
  for (std::int64_t setting = 1; setting < count; ++setting) {
    set(input, setting);
    if (const std::int64_t cost = cost_of(input); cost <= budget_)
      priced.emplace_back(cost, setting);
  }
  set(input, 0);
  if (priced.empty()) return true;
  std::ranges::sort(priced);
  std::vector<std::int64_t> costs;
  List& list = lists_.emplace_back(List{&input});
  for (const auto& [cost, setting] : priced) {
    costs.push_back(cost);
    list.settings.push_back(setting);
  }
  picks_.add_list(std::move(costs));
  return true;
}

bool Settings::next() {
  for (const Picks::Pick pick : picks_.picks()) set(*lists_[pick.list].input, 0);
  while (!picks_.next()) {
    if (!list_next_input()) return false;
  }
  for (const auto [list, option] : picks_.picks())
    set(*lists_[list].input, lists_[list].settings[option]);
  return true;
}

}  // namespace bnn
