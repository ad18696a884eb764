#include "lib/proof/plain/inputs.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <set>

#include "lib/query/region.hpp"

namespace bnn::pb {
namespace {

void mark_summed(const Layer& layer, std::vector<bool>& is_summed) {
  if (layer.kind == Layer::Kind::Threshold) return;
  for (const Unit unit : layer.patches) {
    if (unit != kPadding && unit < std::ssize(is_summed)) is_summed[unit] = true;
  }
}

void mark_summed(const Assertion& assertion, std::vector<bool>& is_summed) {
  for (const Assertion& part : assertion.parts) mark_summed(part, is_summed);
  for (const Summand& summand : assertion.comparison.sum) is_summed[summand.input.index] = true;
}

}  // namespace

Inputs::Inputs(Formula& formula, const Query& query)
    : formula_(formula), query_(query), is_summed_(query.model->network.input_count) {
  for (const Model* model : {query.model.get(), query.other.get()}) {
    if (model == nullptr) continue;
    for (const Layer& layer : model->network.layers) mark_summed(layer, is_summed_);
    mark_summed(model->network.head, is_summed_);
  }
  if (query.model->domain.kind != InputDomain::Kind::Floats)
    mark_summed(query.assertions.formula, is_summed_);
  formula.outline.inputs.resize(is_summed_.size());
  values_.resize(is_summed_.size());
  for (int input = 0; input < is_summed_.size(); ++input) {
    const Interval range = ranges_.emplace_back(reach_of(query, input));
    for (int side = 0; side <= side_of(input, 1) && is_summed_[input]; ++side) {
      // Powers of two, with the last one cut down so that all add up to the range's width.
      Sum& value = values_[input][side] = {range.low};
      for (std::int64_t covered = 0; covered < range.size() - 1;) {
        const std::int64_t weight = std::min(covered + 1, range.size() - 1 - covered);
        value.terms.push_back({weight, formula.new_variable()});
        formula.outline.inputs[input][side].bits.push_back(value.terms.back().literal);
        covered += weight;
      }
    }
  }
}

int Inputs::side_of(int input, int side) const {
  return has_pairs(query_) && may_change(query_, input) ? side : 0;
}

Literal Inputs::reaches(int input, int side, InputValue value) {
  const Interval range = ranges_[input];
  if (value <= range.low || value > range.high) return Literal::constant(value <= range.low);
  side = side_of(input, side);
  const auto [entry, is_new] = formula_.outline.inputs[input][side].reaches.try_emplace(value);
  if (is_new) {
    entry->second =
        is_summed_[input] ? formula_.reaches(values_[input][side], value) : formula_.new_variable();
  }
  return entry->second;
}

// The values that the formula tells from the one below, ascending.
std::vector<InputValue> Inputs::cuts_of(int input) const {
  if (is_summed_[input]) {
    std::vector<InputValue> all(ranges_[input].size() - 1);
    std::iota(all.begin(), all.end(), ranges_[input].low + 1);
    return all;
  }
  std::set<InputValue> cuts;
  for (const Outline::Input& side : formula_.outline.inputs[input]) {
    for (const auto& entry : side.reaches) cuts.insert(entry.first);
  }
  return {cuts.begin(), cuts.end()};
}

// At most the price of the change from the centre: each cut that is crossed adds what it costs to
// get just past it.
template <typename Price>
void Inputs::add_cost(int input, int side, InputValue centre, Price price, Sum& cost) {
  const std::vector<InputValue> cuts = cuts_of(input);
  std::int64_t paid = 0;
  for (const InputValue cut : cuts) {
    if (cut <= centre || price(cut - centre) == paid) continue;
    cost.terms.push_back({price(cut - centre) - paid, reaches(input, side, cut)});
    paid = price(cut - centre);
  }
  paid = 0;
  for (auto cut = cuts.rbegin(); cut != cuts.rend(); ++cut) {
    if (*cut > centre || price(centre - *cut + 1) == paid) continue;
    cost.terms.push_back({price(centre - *cut + 1) - paid, ~reaches(input, side, *cut)});
    paid = price(centre - *cut + 1);
  }
}

// At most the price of the way between the two points of a pair.
template <typename Price>
void Inputs::add_pair_cost(int input, Price price, Sum& cost) {
  if (side_of(input, 1) == 0) return;
  const std::vector<InputValue> cuts = cuts_of(input);
  Sum difference = values_[input][0];
  difference.add(values_[input][1], -1);
  std::map<std::int64_t, std::vector<Literal>, std::greater<>> reasons;  // to pay at least that
  for (std::size_t below = 0; below < cuts.size(); ++below) {
    std::int64_t paid = 0;
    for (std::size_t above = below; above < cuts.size(); ++above) {
      const InputValue low = cuts[below] - 1, high = cuts[above];
      if (price(low, high) == paid) continue;
      std::vector<Literal>& list = reasons[paid = price(low, high)];
      if (is_summed_[input]) {
        list.push_back(formula_.reaches(difference, high - low));
        list.push_back(~formula_.reaches(difference, low - high + 1));
        continue;
      }
      for (const int side : {0, 1}) {
        const Literal is_high = reaches(input, side, high);
        list.push_back(formula_.both(is_high, ~reaches(input, 1 - side, low + 1)));
      }
    }
    if (is_summed_[input]) break;  // only the difference matters
  }
  Literal dearer = kNever;
  for (auto level = reasons.begin(); level != reasons.end(); ++level) {
    level->second.push_back(dearer);
    dearer = formula_.any(level->second);
    const auto next = std::next(level);
    cost.terms.push_back({level->first - (next == reasons.end() ? 0 : next->first), dearer});
  }
}

// Here the whole cost must be counted, so every change that costs more than the one before is a
// cut.
void Inputs::exclude(const Point& point) {
  const std::int64_t limit = query_.exclusion_cost;
  const int side = has_pairs(query_) ? 1 : 0;
  Sum cost;
  for (int input = 0; input < point.size(); ++input) {
    const InputValue centre = point[input];
    const std::int64_t most = std::max(ranges_[input].high - centre, centre - ranges_[input].low);
    for (std::int64_t change = 1, paid = 0; change <= most && paid <= limit; ++change) {
      const std::int64_t rise = charge(query_.norm, limit, change) - paid;
      if (rise == 0) continue;
      cost.terms.push_back({rise, reaches(input, side, centre + change)});
      cost.terms.push_back({rise, ~reaches(input, side, centre - change + 1)});
      paid += rise;
    }
  }
  formula_.outline.exclusions.push_back(formula_.require(cost, limit + 1));
}

void Inputs::require_region() {
  for (const Point& point : query_.excluded) exclude(point);
  require_limits();
  const InputDomain& domain = query_.model->domain;
  const std::int64_t limit = query_.budget.value_or(0);
  const auto price = [&](std::int64_t change) { return charge(query_.norm, limit, change); };
  Sum cost;
  for (int input = 0; input < ranges_.size(); ++input) {
    if ((query_.traits().asserted || !query_.limits.radii.empty()) && has_pairs(query_)) {
      const auto is_too_far = [&](InputValue low, InputValue high) -> std::int64_t {
        if (!query_.traits().asserted) return high - low > query_.limits.radius(input) ? 1 : 0;
        const double gap = double{domain.to_float(input, high)} - domain.to_float(input, low);
        return gap > query_.assertions.spread[input] ? 1 : 0;
      };
      Sum too_far;
      add_pair_cost(input, is_too_far, too_far);
      for (const Term& term : too_far.terms) formula_.clause({~term.literal});
    }
    if (query_.budget && has_pairs(query_)) {
      const auto between = [&](InputValue low, InputValue high) { return price(high - low); };
      add_pair_cost(input, between, cost);
    } else if (query_.budget && query_.norm != Norm::Infinity) {
      add_cost(input, 0, origin_of(query_, input), price, cost);
    }
    for (const Outline::Input& side : formula_.outline.inputs[input]) {
      Literal lower = kAlways;
      for (const auto& [value, reached] : side.reaches) {
        if (lower != kAlways && !is_summed_[input]) formula_.clause({~reached, lower});
        lower = reached;
      }
    }
  }
  Sum negated;
  negated.add(cost, -1);
  if (!cost.terms.empty()) formula_.outline.budget = formula_.require(negated, -limit);
}

}  // namespace bnn::pb
