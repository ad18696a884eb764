#include "lib/compile/flip_circuit.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "lib/compile/limit_circuit.hpp"
#include "lib/network/binary_weights.hpp"

namespace bnn {

WeightFlips::WeightFlips(Builder& builder, const Network& network, int most, bool has_bounds)
    : builder_(builder), most_(most), has_bounds_(has_bounds) {
  for (const std::int32_t weight : binary_weights(network)) {
    flipped_.resize(weight + 1, kFalse);
    flipped_[weight] = builder.add_choice(Choice::of_flip(weight)).terms.front().lit;
  }
}

// A flip adds -weight * (low + high + pivot): where a unit is in doubt, its other bound takes over.
template <typename Visit>
void WeightFlips::for_each_flip(const Layer& layer, const Neuron& neuron, const NetworkCopy& copy,
                                Visit visit) const {
  const auto [first, pivot] = layer.flip_rows[neuron.row];
  const std::span<const Unit> patch = layer.patch(neuron.patch);
  const WideRow weights = layer.weights->row(neuron.row);
  for (int column = 0; first >= 0 && column < layer.fan_in; ++column) {
    if (weights[column] == 0 || patch[column] == kPadding) continue;
    visit(flipped_[first + column], weights[column], copy.units[patch[column]],
          copy.high(patch[column]), pivot);
  }
}

Interval WeightFlips::reach(const Layer& layer, const Neuron& neuron,
                            const NetworkCopy& copy) const {
  constexpr std::int64_t kAnyDistance = std::int64_t{1} << 60;
  if (!has_bounds_) return {-kAnyDistance, kAnyDistance};
  std::vector<std::int64_t> losses, gains;
  for_each_flip(
      layer, neuron, copy,
      [&](Lit, std::int64_t weight, const Value& low, const Value& high, std::int64_t pivot) {
        const std::int64_t one = -weight * (low.range.low + high.range.low + pivot),
                           two = -weight * (low.range.high + high.range.high + pivot);
        losses.push_back(std::max({-one, -two, std::int64_t{0}}));
        gains.push_back(std::max({one, two, std::int64_t{0}}));
      });
  return {-sum_of_largest(losses, most_), sum_of_largest(gains, most_)};
}

Value WeightFlips::shift(const Layer& layer, const Neuron& neuron, const NetworkCopy& copy) const {
  Value shift;
  for_each_flip(
      layer, neuron, copy,
      [&](Lit flipped, std::int64_t weight, const Value& low, const Value& high,
          std::int64_t pivot) {
        const auto add = [&](Lit lit, std::int64_t factor) {
          add_multiple(shift, {0, {{lit, 1}}}, -weight * factor);
        };
        add(flipped, low.base + high.base + pivot);
        for (const Term& term : low.terms)
          add(builder_.all({flipped, term.lit}), &low == &high ? 2 * term.weight : term.weight);
        if (&low == &high) return;
        for (const Term& term : high.terms) add(builder_.all({flipped, term.lit}), term.weight);
      });
  shift.range = {shift.base, shift.base};
  for (const Term& term : shift.terms) shift.range.high += term.weight;
  return shift;
}

void WeightFlips::limit(bool only_used) const {
  const std::vector<bool> used = used_variables(builder_.circuit());
  std::vector<Lit> flips = flipped_;
  std::erase_if(
      flips, [&](Lit flip) { return flip == kFalse || (only_used && !used[flip.var().number]); });
  if (most_ == 1) {
    Bisection bisection;
    keep_together(builder_, flips, 1, bisection);
    return add_splits(builder_.circuit(), bisection);
  }
  std::vector<Term> terms;
  terms.reserve(flips.size());
  for (const Lit flip : flips) terms.push_back({flip});
  builder_.circuit().constraints.push_back(~builder_.at_least(std::move(terms), most_ + 1));
}

}  // namespace bnn
