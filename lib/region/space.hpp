// The points that the direct engines visit: one state for each axis, within a budget.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "lib/circuit/circuit.hpp"
#include "lib/region/limits.hpp"

namespace bnn {

// A point is told by the free variables in which it differs from home, the unchanged input.
struct Space {
  std::shared_ptr<const Circuit> circuit;  // without budget gates, where `budget` takes over
  std::vector<Choice> axes;                // the choices, then the knife edges with input -1
  // A joined axis stands for both sides of its input, and these are the second side's variables.
  // With n cells, its state s has the first side in cell s % n and the second in cell s / n.
  std::vector<std::vector<Var>> joined;
  std::vector<std::int64_t> home;         // a state for each axis
  std::vector<std::uint8_t> home_values;  // by variable number, for the free variables
  std::optional<std::int64_t> budget;     // on the sum of the axes' costs

  // The circuit's constraints say these too, so a walk may go beyond them.
  std::optional<Patch> patch;
  int most_flips = 0;
  std::vector<int> flips;  // the axes of which only so many may move; ascending

  int axis_count() const { return static_cast<int>(axes.size()); }
  bool is_box() const { return !budget && !patch && flips.empty(); }
  bool is_limited_flip(int axis) const { return std::ranges::binary_search(flips, axis); }
  std::int64_t state_count(int axis) const;
  // Always 0 without a budget.
  std::int64_t cost(int axis, std::int64_t state) const;
  bool affords(std::int64_t cost) const { return cost <= budget.value_or(0); }
  void add_differences(int axis, std::int64_t from, std::int64_t to, std::vector<Var>& out) const;
  std::int64_t cheapest_move(int axis) const;
  // The axes with a move that the budget affords, cheapest first.
  std::vector<int> movable_axes() const;
  Assignment assignment_at(std::span<const Var> moved) const;
};

// Joining the sides of pairs lets the space take over their budget, which sweeps need. Local search
// moves the sides on their own.
enum class Sides { Apart, Joined };

// The circuit is simplified, so its free variables come first. The limits are its query's.
std::shared_ptr<const Space> make_space(std::shared_ptr<const Circuit> circuit,
                                        const Limits& limits = {}, Sides sides = Sides::Joined);

// Costs in coarse units, rounded down, so that a table over all costs stays small.
struct CostScale {
  explicit CostScale(const Space& space);

  std::int64_t unit = 1;
  int levels = 1;  // the affordable costs are 0 to levels - 1
};

// Entry c: how many points cost at most c units. Long doubles reach 10^4932.
using PointsWithin = std::vector<long double>;

// An axis's affordable states other than home, by their cost in units.
using MovesByLevel = std::map<int, std::vector<std::int32_t>>;
MovesByLevel moves_by_level(const Space& space, int axis, CostScale scale);

void add_axis_to(PointsWithin& points, const MovesByLevel& moves);

// Any number of points past this stands for all others.
inline constexpr long double kBeyondReach = 1e30;

// At least the number of points. It is close, unless there is both a patch and a budget.
double point_count(const Space& space);

}  // namespace bnn
