#include "lib/compile/distance_circuit.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <map>

#include "lib/query/region.hpp"

namespace bnn {
namespace {

// What it costs to get from `low` up to `high`, or back. It never falls as they move apart.
using Price = std::function<std::int64_t(InputValue low, InputValue high)>;

// Once `lit` holds, the input costs at least `cost`, which is `rise` more than just before.
struct CostStep {
  Lit lit;
  std::int64_t cost, rise;
};

// The steps of the price from a centre to the cell that the input takes. Gives the least price.
std::int64_t add_steps_from(Builder& builder, const FreeInput& input, int side, InputValue centre,
                            const Price& price, std::vector<CostStep>& steps) {
  const Choice& cells = input.cells;
  const auto price_of = [&](std::int64_t state) {
    const InputValue nearest = cells.cell(state).nearest(centre);
    return price(std::min(nearest, centre), std::max(nearest, centre));
  };
  const std::int64_t start = cells.state_of(cells.range.nearest(centre));
  const std::size_t first = steps.size();
  std::vector<std::int64_t> bounds;
  for (const int direction : {-1, 1}) {
    const std::int64_t end = direction < 0 ? 0 : cells.state_count() - 1;
    const std::int64_t dearest = price_of(end);
    for (std::int64_t state = start, paid = price_of(start); paid < dearest;) {
      state += direction;
      const std::int64_t cost = price_of(state);
      if (cost == paid) continue;
      bounds.push_back(cells.cell(direction < 0 ? state + 1 : state).low);
      steps.push_back({Lit::constant(direction > 0), cost, cost - paid});
      paid = cost;
    }
  }
  const std::vector<Lit> reached = builder.at_least(input.values[side], bounds);
  for (std::size_t i = 0; i < reached.size(); ++i) {
    steps[first + i].lit = reached[i] ^ (steps[first + i].lit == kFalse);
  }
  return price_of(start);
}

// For each cost, the literals that prove it; a dearer cost proves every cheaper one.
using CostReasons = std::map<std::int64_t, std::vector<Lit>, std::greater<>>;

void add_steps_of(Builder& builder, CostReasons reasons, std::vector<CostStep>& steps) {
  Lit dearer = kFalse;
  for (auto level = reasons.begin(); level != reasons.end(); ++level) {
    level->second.push_back(dearer);
    dearer = builder.any(level->second);
    const auto next = std::next(level);
    steps.push_back(
        {dearer, level->first, level->first - (next == reasons.end() ? 0 : next->first)});
  }
}

CostReasons reasons_between_numbers(Builder& builder, const FreeInput& input, const Price& price) {
  const Interval range = input.cells.range;
  const std::int64_t width = range.size() - 1;
  const Value difference = difference_of(input.values[0], input.values[1]);
  std::vector<std::int64_t> bounds, costs;
  for (std::int64_t gap = 1; gap <= width; ++gap) {
    const std::int64_t cost = price(range.low, range.low + gap);
    if (cost == (costs.empty() ? 0 : costs.back())) continue;
    costs.push_back(cost);
    bounds.insert(bounds.end(), {gap, 1 - gap});
  }
  const std::vector<Lit> reached = builder.at_least(difference, bounds);
  CostReasons reasons;
  for (std::size_t i = 0; i < costs.size(); ++i) {
    reasons[costs[i]] = {reached[2 * i], ~reached[2 * i + 1]};
  }
  return reasons;
}

// Two points are as far apart as the cuts between their cells say.
CostReasons reasons_between_cells(Builder& builder, const FreeInput& input, const Price& price) {
  const std::vector<InputValue>& cuts = input.cells.thresholds();
  CostReasons reasons;
  for (std::size_t below = 0; below < cuts.size(); ++below) {
    std::int64_t paid = 0;
    for (std::size_t above = below; above < cuts.size(); ++above) {
      const std::int64_t cost = price(cuts[below] - 1, cuts[above]);
      if (cost == paid) continue;
      paid = cost;
      for (const int high : {0, 1}) {
        reasons[cost].push_back(builder.all(
            {input.values[high].terms[above].lit, ~input.values[1 - high].terms[below].lit}));
      }
    }
  }
  return reasons;
}

std::vector<CostStep> cost_steps(Builder& builder, const Query& query, const FreeInput& input,
                                 const Price& price) {
  std::vector<CostStep> steps;
  if (!has_pairs(query)) {
    add_steps_from(builder, input, 0, input.cells.origin, price, steps);
  } else if (may_change(query, input.cells.input)) {
    const bool binary = input.cells.is_binary();
    add_steps_of(builder,
                 binary ? reasons_between_numbers(builder, input, price)
                        : reasons_between_cells(builder, input, price),
                 steps);
  }
  return steps;
}

std::vector<CostStep> all_cost_steps(Builder& builder, const Query& query,
                                     const std::vector<const FreeInput*>& inputs,
                                     const Price& price) {
  std::vector<CostStep> all;
  for (const FreeInput* input : inputs) {
    const std::vector<CostStep> steps = cost_steps(builder, query, *input, price);
    all.insert(all.end(), steps.begin(), steps.end());
  }
  return all;
}

std::vector<Term> rises_of(const std::vector<CostStep>& steps) {
  std::vector<Term> terms;
  for (const CostStep& step : steps) {
    if (step.lit != kFalse) terms.push_back({step.lit, step.rise});
  }
  return terms;
}

Price charged(Norm norm, std::int64_t limit) {
  return [=](InputValue low, InputValue high) { return charge(norm, limit, high - low); };
}

std::vector<Term> objective_terms(Builder& builder, const Query& query,
                                  const std::vector<const FreeInput*>& inputs) {
  const std::int64_t limit = query.budget.value_or(std::numeric_limits<std::int64_t>::max());
  std::vector<CostStep> steps =
      all_cost_steps(builder, query, inputs, [&](InputValue low, InputValue high) {
        const std::int64_t cost = change_cost(query.norm, high - low);
        return cost > limit ? limit + 1 : cost;
      });
  if (query.norm != Norm::Infinity) return rises_of(steps);
  CostReasons reasons;
  for (const CostStep& step : steps) reasons[step.cost].push_back(step.lit);
  steps.clear();
  add_steps_of(builder, std::move(reasons), steps);
  return rises_of(steps);
}

// Keeps the two points within the distance that this input has of its own.
void tie_pair(Builder& builder, const Query& query, const FreeInput& input) {
  const int index = input.cells.input;
  const InputDomain& domain = query.model->domain;
  const Price too_far = [&](InputValue low, InputValue high) {
    if (!query.traits().asserted) return high - low > query.limits.radius(index) ? 1 : 0;
    const double gap = double{domain.to_float(index, high)} - domain.to_float(index, low);
    return gap > query.assertions.spread[index] ? 1 : 0;
  };
  for (const CostStep& step : cost_steps(builder, query, input, too_far)) {
    builder.circuit().constraints.push_back(~step.lit);
  }
}

}  // namespace

std::optional<std::int64_t> most_changes(const Query& query, const std::vector<FreeInput>& inputs) {
  if (!query.budget || query.norm == Norm::Infinity || has_pairs(query) ||
      query.limits.weight_flips > 0)
    return std::nullopt;
  std::vector<std::int64_t> costs;
  for (const FreeInput& input : inputs) {
    const Choice& cells = input.cells;
    const Interval home = cells.cell(cells.state_of(cells.origin));
    std::int64_t change = std::numeric_limits<std::int64_t>::max();
    if (home.low > cells.range.low) change = cells.origin - home.low + 1;
    if (home.high < cells.range.high) change = std::min(change, home.high + 1 - cells.origin);
    if (home != cells.range) costs.push_back(change_cost(query.norm, change));
  }
  std::sort(costs.begin(), costs.end());
  std::int64_t count = 0;
  for (std::int64_t left = *query.budget; count < std::ssize(costs) && costs[count] <= left;) {
    left -= costs[count++];
  }
  return count;
}

void add_exclusions(Builder& builder, const Query& query, const std::vector<FreeInput>& inputs) {
  const Price price = charged(query.norm, query.exclusion_cost);
  const int last_side = has_pairs(query) ? 1 : 0;
  for (const Point& point : query.excluded) {
    std::vector<CostStep> steps;
    std::int64_t missing = query.exclusion_cost + 1;
    for (const FreeInput& input : inputs) {
      missing -= add_steps_from(builder, input, last_side, point[input.cells.input], price, steps);
    }
    builder.circuit().constraints.push_back(builder.at_least(rises_of(steps), missing));
  }
}

void add_distance(Builder& builder, const Query& query, const std::vector<FreeInput>& inputs,
                  bool only_used) {
  const bool ties_pairs =
      (query.traits().asserted || !query.limits.radii.empty()) && has_pairs(query);
  const bool needs_budget = query.budget && (query.norm != Norm::Infinity || has_pairs(query));
  if (!ties_pairs && !needs_budget && !query.minimize) return;

  Circuit& circuit = builder.circuit();
  const std::vector<bool> used = used_variables(circuit);
  std::vector<const FreeInput*> charged_inputs;
  for (const FreeInput& input : inputs) {
    bool counts = !only_used;
    for (const Value& value : input.values) {
      for (const Term& term : value.terms) counts = counts || used[term.lit.var().number];
    }
    if (counts) charged_inputs.push_back(&input);
  }
  if (ties_pairs) {
    for (const FreeInput* input : charged_inputs) tie_pair(builder, query, *input);
  }
  if (needs_budget) {
    const Price price = charged(query.norm, *query.budget);
    const std::vector<Term> cost = rises_of(all_cost_steps(builder, query, charged_inputs, price));
    circuit.budget = Budget{*query.budget, ~builder.at_least(cost, *query.budget + 1)};
  }
  if (query.minimize) circuit.objective = objective_terms(builder, query, charged_inputs);
}

}  // namespace bnn
