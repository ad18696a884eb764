#include "lib/search/space.hpp"

#include <algorithm>
#include <limits>

namespace bnn::search {
namespace {

// The budget of a pair is on differences between axes, so it stays a gate.
bool has_plain_budget(const Circuit& circuit) {
  return circuit.budget && !circuit.pairs && circuit.norm != Norm::Infinity;
}

}  // namespace

std::int64_t Space::cost(int axis, std::int64_t state) const {
  const Choice& choice = axes[axis];
  if (!budget || choice.input < 0) return 0;
  return change_cost(circuit->norm, choice.cell(state).nearest(choice.origin) - choice.origin);
}

void Space::add_differences(int axis, std::int64_t from, std::int64_t to,
                            std::vector<Var>& out) const {
  const Choice& choice = axes[axis];
  if (choice.coding == Choice::Coding::Order) {
    const auto first = choice.variables.begin();
    out.insert(out.end(), first + std::min(from, to), first + std::max(from, to));
    return;
  }
  for (int i = 0; i < choice.variables.size(); ++i) {
    if (choice.holds(from, i) != choice.holds(to, i)) out.push_back(choice.variables[i]);
  }
}

std::int64_t Space::cheapest_move(int axis) const {
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  if (home[axis] > 0) least = cost(axis, home[axis] - 1);
  if (home[axis] + 1 == axes[axis].state_count()) return least;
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

Finding Space::found(std::span<const Var> moved, const char* source) const {
  Finding finding{.kind = Finding::Kind::Found, .source = source, .circuit = circuit};
  for (const Choice& axis : axes) {
    for (const Var var : axis.variables) {
      finding.assignment.set(Lit(var) ^ (home_values[var.number] == 0));
    }
  }
  for (const Var var : moved) finding.assignment.set(Lit(var) ^ (home_values[var.number] != 0));
  return finding;
}

std::shared_ptr<const Space> make_space(std::shared_ptr<const Circuit> circuit) {
  auto space = std::make_shared<Space>();
  if (has_plain_budget(*circuit) && !circuit->budget->holds.is_constant()) {
    space->budget = circuit->budget->limit;
    auto lighter = std::make_shared<Circuit>(*circuit);
    lighter->budget.reset();
    remove_unused(*lighter);
    circuit = std::move(lighter);
  }
  space->axes = circuit->legend.choices;
  for (const Edge& edge : circuit->legend.edges) {
    space->axes.push_back({0, -1, Choice::Coding::Order, {0, 1}, 0, {edge.variable}, {1}});
  }
  space->home_values = {1};
  for (const Choice& axis : space->axes) {
    const std::int64_t state = space->home.emplace_back(axis.state_of(axis.origin));
    for (int i = 0; i < axis.variables.size(); ++i) {
      const std::size_t number = axis.variables[i].number;
      if (number >= space->home_values.size()) space->home_values.resize(number + 1);
      space->home_values[number] = axis.holds(state, i) ? 1 : 0;
    }
  }
  space->circuit = std::move(circuit);
  return space;
}

CostScale::CostScale(const Space& space) {
  constexpr std::int64_t kMostLevels = 1024;
  unit = space.budget.value_or(0) / kMostLevels + 1;
  levels = static_cast<int>(space.budget.value_or(0) / unit + 1);
}

PointsWithin with_axis(const PointsWithin& before, const Space& space, int axis, CostScale scale) {
  const std::int64_t states = space.axes[axis].state_count();
  if (!space.budget) return {before.front() * states};
  std::vector<std::int64_t> ways(scale.levels);
  for (std::int64_t state = 0; state < states; ++state) {
    const std::int64_t level = space.cost(axis, state) / scale.unit;
    if (level < scale.levels) ++ways[level];
  }
  PointsWithin after(scale.levels);
  for (int paid = 0; paid < scale.levels; ++paid) {
    if (ways[paid] == 0) continue;
    for (int level = paid; level < scale.levels; ++level) {
      after[level] += before[level - paid] * ways[paid];
    }
  }
  return after;
}

double point_count(const Space& space) {
  constexpr long double kBeyondReach = 1e30;
  const CostScale scale(space);
  PointsWithin points(scale.levels, 1);
  for (int axis = 0; axis < space.axis_count() && points.back() < kBeyondReach; ++axis) {
    points = with_axis(points, space, axis, scale);
  }
  return static_cast<double>(points.back());
}

}  // namespace bnn::search
