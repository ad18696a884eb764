#include "lib/compile/input_circuit.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "lib/base/control.hpp"
#include "lib/query/region.hpp"

namespace bnn {
namespace {

// Within a cell, the distance from each excluded point must not matter.
void add_exclusion_cuts(const Query& query, const Choice& choice, std::vector<InputValue>& cuts) {
  for (const Point& point : query.excluded) {
    const InputValue centre = point[choice.input];
    const std::int64_t farthest = std::max(choice.range.high - centre, centre - choice.range.low);
    std::int64_t charged = 0;
    for (std::int64_t change = 1; change <= farthest && charged <= query.exclusion_cost; ++change) {
      const std::int64_t next = charge(query.norm, query.exclusion_cost, change);
      if (next != charged) cuts.insert(cuts.end(), {centre - change + 1, centre + change});
      charged = next;
    }
  }
}

std::vector<InputValue> cuts_of(const Query& query, const Choice& choice, const InputUse& use) {
  std::vector<InputValue> cuts;
  if (query.traits().perturbs) {
    const Interval range = query.model->domain.ranges[choice.input];
    for (const InputValue cut : use.all_cuts()) {
      if (cut <= range.low || cut > range.high) continue;
      for (const Point& image : query.images) cuts.push_back(cut - image[choice.input]);
    }
  } else {
    cuts = use.all_cuts();
  }
  add_exclusion_cuts(query, choice, cuts);
  std::erase_if(cuts, [&](auto cut) { return cut <= choice.range.low || cut > choice.range.high; });
  std::sort(cuts.begin(), cuts.end());
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  return cuts;
}

// A count needs one spelling per value. Otherwise a smaller top bit saves the range constraint.
BitWeights bits_for(std::int64_t width, bool one_spelling) {
  std::vector<std::int64_t> weights;
  for (std::int64_t weight = 1; weight <= width; weight *= 2) weights.push_back(weight);
  if (!one_spelling) weights.back() = width - weights.back() + 1;
  return {weights};
}

Choice plan_choice(const Query& query, int input, const InputUse& use) {
  Choice choice{0, input, reach_of(query, input), origin_of(query, input)};
  const bool uneven_pair = has_pairs(query) && query.model->domain.kind == InputDomain::Kind::Grid;
  if (!use.raw && query.count != Count::Inputs) {
    choice.coding = Thresholds{cuts_of(query, choice, use)};
  } else if (choice.range.size() <= 2 || uneven_pair) {
    std::vector<InputValue>& all = choice.coding.emplace<Thresholds>().values;
    all.resize(choice.range.size() - 1);
    std::iota(all.begin(), all.end(), choice.range.low + 1);
  } else {
    choice.coding = bits_for(choice.range.size() - 1, query.count != Count::No);
  }
  return choice;
}

Value add_side(Builder& builder, Choice choice, int side) {
  choice.side = side;
  Value value = builder.add_choice(std::move(choice));
  if (!value.order_encoded) {
    const Lit within = ~builder.at_least(value.terms, value.range.size());
    if (within != kTrue) builder.circuit().constraints.push_back(within);
  }
  return value;
}

}  // namespace

std::vector<FreeInput> add_inputs(Builder& builder, const Query& query,
                                  const std::vector<InputUse>& uses) {
  std::vector<FreeInput> inputs(uses.size());
  for (int index = 0; index < inputs.size(); ++index) {
    throw_if_stopped();
    FreeInput& input = inputs[index];
    input.cells = plan_choice(query, index, uses[index]);
    input.values[0] = add_side(builder, input.cells, 0);
    if (!has_pairs(query)) continue;
    input.values[1] =
        may_change(query, index) ? add_side(builder, input.cells, 1) : input.values[0];
  }
  return inputs;
}

std::vector<Value> values_of(const std::vector<FreeInput>& inputs, int side) {
  std::vector<Value> values;
  values.reserve(inputs.size());
  for (const FreeInput& input : inputs) values.push_back(input.values[side]);
  return values;
}

std::vector<Value> perturbed_values(Builder& builder, const Query& query, const Point& image,
                                    const std::vector<FreeInput>& inputs,
                                    const std::vector<InputUse>& uses) {
  std::vector<Value> values = values_of(inputs, 0);
  for (int input = 0; input < values.size(); ++input) {
    Value& value = values[input];
    const Interval range = query.model->domain.ranges[input];
    const Interval moved{value.range.low + image[input], value.range.high + image[input]};
    value.base += image[input];
    // Clipping does not change which thresholds inside the range are reached.
    value.range = {range.nearest(moved.low), range.nearest(moved.high)};
    if (!uses[input].raw || value.range == moved) continue;

    std::vector<std::int64_t> levels(value.range.size() - 1);
    std::iota(levels.begin(), levels.end(), value.range.low + 1);
    Value clipped{value.range.low, {}, value.range};
    for (const Lit lit : builder.at_least(value, levels)) {
      if (lit == kTrue) clipped.range.low = ++clipped.base;
      if (lit == kFalse) --clipped.range.high;
      if (!lit.is_constant()) clipped.terms.push_back({lit, 1});
    }
    value = std::move(clipped);
  }
  return values;
}

}  // namespace bnn
