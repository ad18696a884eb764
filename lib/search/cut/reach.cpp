#include "lib/search/cut/reach.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace bnn::search {

Reach::Reach(const FirstLayer& layer, const SlackTables& tables, Effort& effort)
    : layer_(layer), tables_(tables), effort_(effort), positions_(layer.columns.size()) {
  relaxation_.lows.resize(layer.width);
  relaxation_.highs.resize(layer.width);
}

void Reach::look_at_column(const Slacks& state, int index) {
  const FirstLayer::Column& column = layer_.columns[index];
  Interval& positions = positions_[index] = {0, column.width};
  for (std::size_t i = 0; i < column.steps.size(); ++i) {
    const std::optional<bool> holds = tables_.value(state, Lit(column.choice->variables[i]));
    positions.low += holds.value_or(false) * column.steps[i];
    positions.high -= !holds.value_or(true) * column.steps[i];
  }
  const float unit = 2 / static_cast<float>(column.width);
  relaxation_.lows[index] = static_cast<float>(positions.low) * unit - 1;
  relaxation_.highs[index] = static_cast<float>(positions.high) * unit - 1;
  effort_ += 3 * std::ssize(column.steps);
}

void Reach::look(const Slacks& state) {
  // Raw inputs are hardly ever assigned, and then only the last columns, which have lanes, can
  // change.
  const bool skips_laneless = box_is_whole_ && state.laneless.is_empty();
  for (int index = std::ssize(layer_.columns) - 1; index >= 0; --index) {
    if (skips_laneless && tables_.lane_of(Lit(layer_.columns[index].choice->variables.back())) < 0)
      break;
    look_at_column(state, index);
  }
  box_is_whole_ = state.laneless.is_empty();

  demands_.clear();
  relaxation_.bands.clear();
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  for (int index = 0; index < layer_.rows.size(); ++index) {
    const FirstLayer::Row& row = layer_.rows[index];
    Demand demand{index, {0, row.source->sum.total}};
    for (const Gate& gate : row.source->gates) {
      const Lit out(gate.out);
      const std::optional<bool> holds = tables_.value(state, out);
      if (!holds || tables_.is_justified(state, out ^ !*holds)) continue;
      if (*holds) {
        demand.low = out;
        demand.sum.low = gate.bound;
      } else if (demand.high == kTrue) {
        demand.high = ~out;
        demand.sum.high = gate.bound - 1;
      }
    }
    if (demand.low == kTrue && demand.high == kTrue) continue;
    demands_.push_back(demand);
    relaxation_.bands.push_back({index,
                                 demand.low == kTrue ? -kInfinity : row.scaled(demand.sum.low),
                                 demand.high == kTrue ? kInfinity : row.scaled(demand.sum.high)});
  }
  effort_ += 8 * std::ssize(layer_.rows);
}

Reach::Refutation Reach::refute(std::span<float> multipliers) {
  constexpr int kSweeps = 5;
  // A side may have been justified since its multiplier was set.
  for (const Demand& demand : demands_) {
    if ((multipliers[demand.row] > 0 ? demand.low : demand.high) == kTrue)
      multipliers[demand.row] = 0;
  }
  if (ascend(layer_, relaxation_, multipliers, kSweeps, 0, effort_) != Feasible::No)
    return std::nullopt;
  effort_ += 200 + std::ssize(demands_) * layer_.width / 4;
  return exact_refutation(layer_, demands_, positions_, multipliers);
}

Reach::Refutation Reach::generalize(std::span<const float> multipliers, std::size_t most) const {
  std::vector<Interval> whole_box;
  for (const FirstLayer::Column& column : layer_.columns) whole_box.push_back({0, column.width});
  std::vector<Demand> strongest = demands_;
  std::erase_if(strongest, [&](const Demand& demand) { return multipliers[demand.row] == 0; });
  std::ranges::stable_sort(strongest, std::greater(), [&](const Demand& demand) {
    return std::fabs(multipliers[demand.row]);
  });
  Refutation shortest;
  for (std::size_t size = std::min(most, strongest.size()); size > 0; --size) {
    effort_ += 200 + static_cast<Effort>(size) * layer_.width / 4;
    Refutation found =
        exact_refutation(layer_, std::span(strongest).first(size), whole_box, multipliers);
    if (!found) break;
    shortest = std::move(found);
  }
  return shortest;
}

Reach::Refutation Reach::refute_by_simplex() {
  // One row at a time first, which is exact however fine its weights are.
  for (const Demand& demand : demands_) {
    for (const float sign : {1.0F, -1.0F}) {
      scratch_multipliers_.assign(layer_.rows.size(), sign);
      if (Refutation found =
              exact_refutation(layer_, {&demand, 1}, positions_, scratch_multipliers_))
        return found;
    }
  }
  if (simplex(layer_, relaxation_, scratch_multipliers_, effort_) != Feasible::No)
    return std::nullopt;
  return exact_refutation(layer_, demands_, positions_, scratch_multipliers_);
}

void Reach::measure_strains(const Slacks& state, Aligned<float>& strains) const {
  // The pattern's literals share the box's room about as the squares of their shares add up. This
  // weighs using all of it against using all of the goal's slack.
  constexpr float kWorthOfRoom = 0.6F;
  constexpr float kLeastRoom = 1e-3F;
  std::fill(strains.begin(), strains.end(), 0);
  for (int index = 0; index < layer_.rows.size(); ++index) {
    const FirstLayer::Row& row = layer_.rows[index];
    std::optional<RowReach> reach;
    for (const Gate& gate : row.source->gates) {
      const int lane = tables_.lane_of(Lit(gate.out));
      if (state.alarms[lane] != 0) continue;
      if (!reach) {
        reach = reach_of_row(layer_, relaxation_, index);
        effort_ += 30 + layer_.width / 10;
      }
      const float up =
          (row.scaled(gate.bound) - reach->now) / (reach->most - reach->now + kLeastRoom);
      const float down =
          (reach->now - row.scaled(gate.bound - 1)) / (reach->now - reach->least + kLeastRoom);
      for (const auto& [side, share] : {std::pair(lane, up), std::pair(lane + 1, down)}) {
        if (share <= 0) continue;
        const float strain = kWorthOfRoom * share * share;
        strains[side] = std::max(strains[side], strain);
        for (const int other : tables_.implied[side ^ 1])
          strains[other ^ 1] = std::max(strains[other ^ 1], strain);
      }
    }
  }
}

void Reach::move_inside(std::span<const float> multipliers) {
  constexpr int kSweeps = 40;
  constexpr float kMargin = 0.04F;
  scratch_multipliers_.assign(layer_.rows.size(), 0);
  for (const Demand& demand : demands_) {
    const float multiplier = multipliers[demand.row];
    if ((multiplier > 0 ? demand.low : demand.high) != kTrue)
      scratch_multipliers_[demand.row] = multiplier;
  }
  ascend(layer_, relaxation_, scratch_multipliers_, kSweeps, kMargin, effort_);
}

double Reach::position_at(int column) const {
  const double position = (double{relaxation_.point[column]} + 1) / 2 *
                          static_cast<double>(layer_.columns[column].width);
  return std::clamp(position, static_cast<double>(positions_[column].low),
                    static_cast<double>(positions_[column].high));
}

std::optional<std::vector<std::int64_t>> Reach::round_point() const {
  std::vector<std::int64_t> states;
  std::vector<Interval> allowed;
  for (int index = 0; index < layer_.columns.size(); ++index) {
    const FirstLayer::Column& column = layer_.columns[index];
    // The last state that is not past a position.
    const auto state_at = [&](double position) {
      if (column.choice->is_binary()) return static_cast<std::int64_t>(position);
      std::int64_t state = 0;
      while (state < std::ssize(column.steps) &&
             (position -= static_cast<double>(column.steps[state])) >= 0)
        ++state;
      return state;
    };
    allowed.push_back({state_at(static_cast<double>(positions_[index].low)),
                       state_at(static_cast<double>(positions_[index].high))});
    states.push_back(state_at(position_at(index) + 0.5));
  }
  effort_ += 20 * std::ssize(states);
  if (!repair(layer_, demands_, allowed, states, effort_)) return std::nullopt;
  return states;
}

std::optional<Lit> Reach::open_input(const Slacks& state) const {
  int best = -1;
  double best_score = 0;
  for (int index = 0; index < layer_.columns.size(); ++index) {
    const double position = position_at(index);
    const auto [low, high] = positions_[index];
    double pull = 0;
    for (const Demand& demand : demands_) pull += std::fabs(layer_.direction(demand.row)[index]);
    constexpr double kAtAnEnd = 1e-3;
    const double depth =
        std::min(position - static_cast<double>(low), static_cast<double>(high) - position) +
        kAtAnEnd;
    const double score = pull * depth / static_cast<double>(layer_.columns[index].width);
    if (low == high || score <= best_score) continue;
    best = index;
    best_score = score;
  }
  if (best < 0) return std::nullopt;
  const FirstLayer::Column& column = layer_.columns[best];
  std::size_t variable = column.steps.size() - 1;
  while (tables_.value(state, Lit(column.choice->variables[variable]))) --variable;
  const double rest = position_at(best) - static_cast<double>(positions_[best].low);
  return Lit(column.choice->variables[variable]) ^
         (rest < static_cast<double>(column.steps[variable]));
}

}  // namespace bnn::search
