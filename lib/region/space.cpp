#include "lib/region/space.hpp"

#include <algorithm>
#include <limits>

#include "lib/base/control.hpp"
#include "lib/base/error.hpp"
#include "lib/region/series.hpp"
#include "lib/region/windows.hpp"

namespace bnn {
namespace {

std::int64_t dearest_cost(const Circuit& circuit) {
  std::int64_t total = 0;
  for (const Choice& choice : circuit.legend.choices) {
    const std::int64_t change =
        std::max(-choice.change_to(0), choice.change_to(choice.state_count() - 1));
    total += change_cost(circuit.norm, change);
  }
  return total;
}

bool takes_budget_over(const Circuit& circuit, Sides sides) {
  if (!circuit.budget) return false;
  if (!circuit.pairs) return dearest_cost(circuit) > circuit.budget->limit;
  constexpr std::int64_t kMostJoinedCells = 256;
  const auto is_small = [](const Choice& choice) {
    return choice.state_count() <= kMostJoinedCells;
  };
  const std::vector<Choice>& choices = circuit.legend.choices;
  return sides == Sides::Joined && !circuit.budget->holds.is_constant() &&
         std::all_of(choices.begin(), choices.end(), is_small);
}

// The variables are the choice's own, or those of its other side.
void add_flips(const Choice& choice, const std::vector<Var>& variables, std::int64_t from,
               std::int64_t to, std::vector<Var>& out) {
  if (!choice.is_binary()) {
    const auto first = variables.begin();
    out.insert(out.end(), first + std::min(from, to), first + std::max(from, to));
    return;
  }
  for (int i = 0; i < variables.size(); ++i) {
    if (choice.holds(from, i) != choice.holds(to, i)) out.push_back(variables[i]);
  }
}

void add_axis(Space& space, const Choice& choice) {
  const std::int64_t state = choice.state_of(choice.origin);
  for (int i = 0; i < choice.variables.size(); ++i) {
    const std::size_t number = choice.variables[i].number;
    if (number >= space.home_values.size()) space.home_values.resize(number + 1);
    space.home_values[number] = choice.holds(state, i) ? 1 : 0;
  }
  if (space.budget && choice.side == 1) {
    invariant(space.axes.back().input == choice.input && space.axes.back().coding == choice.coding);
    space.joined.back() = choice.variables;
    space.home.back() += state * choice.state_count();
    return;
  }
  space.axes.push_back(choice);
  space.joined.emplace_back();
  space.home.push_back(state);
}

}  // namespace

std::int64_t Space::state_count(int axis) const {
  const std::int64_t cells = axes[axis].state_count();
  return joined[axis].empty() ? cells : cells * cells;
}

std::int64_t Space::cost(int axis, std::int64_t state) const {
  const Choice& choice = axes[axis];
  if (!budget || choice.input < 0) return 0;
  if (!circuit->pairs) return change_cost(circuit->norm, choice.change_to(state));
  if (joined[axis].empty()) return 0;
  const std::int64_t cells = choice.state_count();
  return charge(circuit->norm, *budget,
                gap_between(choice.cell(state % cells), choice.cell(state / cells)));
}

void Space::add_differences(int axis, std::int64_t from, std::int64_t to,
                            std::vector<Var>& out) const {
  const Choice& choice = axes[axis];
  if (joined[axis].empty()) return add_flips(choice, choice.variables, from, to, out);
  const std::int64_t cells = choice.state_count();
  add_flips(choice, choice.variables, from % cells, to % cells, out);
  add_flips(choice, joined[axis], from / cells, to / cells, out);
}

std::int64_t Space::cheapest_move(int axis) const {
  if (circuit->pairs) return 0;  // both points move together
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  if (home[axis] > 0) least = cost(axis, home[axis] - 1);
  if (home[axis] + 1 == state_count(axis)) return least;
  return std::min(least, cost(axis, home[axis] + 1));
}

std::vector<int> Space::movable_axes() const {
  std::vector<std::pair<std::int64_t, int>> priced;
  for (int axis = 0; axis < axis_count(); ++axis) {
    if (affords(cheapest_move(axis))) priced.emplace_back(cheapest_move(axis), axis);
  }
  std::sort(priced.begin(), priced.end());
  std::vector<int> movable;
  movable.reserve(priced.size());
  for (const auto& entry : priced) movable.push_back(entry.second);
  return movable;
}

Assignment Space::assignment_at(std::span<const Var> moved) const {
  Assignment assignment;
  for (Var var{1}; var.number < home_values.size(); ++var.number) {
    assignment.set(Lit(var) ^ (home_values[var.number] == 0));
  }
  for (const Var var : moved) assignment.set(Lit(var) ^ (home_values[var.number] != 0));
  return assignment;
}

std::shared_ptr<const Space> make_space(std::shared_ptr<const Circuit> circuit,
                                        const Limits& limits, Sides sides) {
  auto space = std::make_shared<Space>();
  if (takes_budget_over(*circuit, sides)) space->budget = circuit->budget->limit;
  if (space->budget && circuit->budget->holds != kTrue) {
    auto lighter = std::make_shared<Circuit>(*circuit);
    lighter->budget.reset();
    remove_unused(*lighter);
    circuit = std::move(lighter);
  }
  space->home_values = {1};
  space->patch = limits.patch;
  space->most_flips = limits.weight_flips;
  for (const Choice& choice : circuit->legend.choices) {
    if (choice.is_flip() && limits.weight_flips > 0) space->flips.push_back(space->axis_count());
    add_axis(*space, choice);
  }
  for (const Edge& edge : circuit->legend.edges) {
    add_axis(*space, {0, -1, {0, 1}, 0, {edge.variable}, Thresholds{{1}}});
  }
  space->circuit = std::move(circuit);
  return space;
}

CostScale::CostScale(const Space& space) {
  constexpr std::int64_t kMostLevels = 1024;
  unit = space.budget.value_or(0) / kMostLevels + 1;
  levels = static_cast<int>(space.budget.value_or(0) / unit + 1);
}

MovesByLevel moves_by_level(const Space& space, int axis, CostScale scale) {
  throw_if_stopped();
  MovesByLevel moves;
  for (std::int32_t state = 0; state < space.state_count(axis); ++state) {
    const std::int64_t cost = space.cost(axis, state);
    if (state == space.home[axis] || !space.affords(cost)) continue;
    moves[static_cast<int>(cost / scale.unit)].push_back(state);
  }
  return moves;
}

void add_axis_to(PointsWithin& points, const MovesByLevel& moves) {
  throw_if_stopped();
  StatesByCost states{{0, 1}};
  for (const auto& [level, at_level] : moves) states[level] += std::ssize(at_level);
  multiply(points, states);
}

double point_count(const Space& space) {
  const CostScale scale(space);
  PointsWithin points(scale.levels, 1);
  for (int axis = 0; axis < space.axis_count() && points.back() < kBeyondReach; ++axis) {
    if (space.is_limited_flip(axis)) continue;
    if (space.budget) {
      add_axis_to(points, moves_by_level(space, axis, scale));
    } else {
      points.back() *= space.state_count(axis);
    }
  }
  if (space.patch) points.back() = std::min(points.back(), Windows(space).point_count());
  const auto flip_sets = subsets<long double>(std::ssize(space.flips), space.most_flips);
  return static_cast<double>(std::min(points.back() * flip_sets, kBeyondReach));
}

}  // namespace bnn
