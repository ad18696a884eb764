#include "lib/proof/plain/neurons.hpp"

#include <algorithm>
#include <set>

namespace bnn::pb {

namespace {

// What has a say in a neuron's rounding: each column with its weight, and their units.
struct Operands {
  Operands(const Layer& layer, const Neuron& neuron) {
    for (int column = 0; column < layer.fan_in; ++column) {
      const Unit unit = layer.patch(neuron.patch)[column];
      const std::int64_t weight = layer.weights ? layer.weights->row(neuron.row)[column] : 1;
      // A weight that was rounded to 0, or has cancelled, still has one.
      if (unit == kPadding || (weight == 0 && !layer.has_real_weights && !layer.sums_sums))
        continue;
      weights.emplace_back(column, weight);
      units.push_back(unit);
    }
  }

  std::vector<std::pair<int, std::int64_t>> weights;
  std::vector<Unit> units;
};

}  // namespace

Evaluation::Evaluation(Formula& formula, Inputs& inputs, const Model& model, Place place)
    : formula_(formula), inputs_(inputs), model_(model), place_(place) {
  const Network& network = model.network;
  if (network.has_residue && place.twin != nullptr &&
      (place.side != 0 || place.twin->place_.fixed != nullptr))
    place_.twin = nullptr;
  units_.resize(network.unit_count);
  if (place_.twin != nullptr) knife_edges_ = place_.twin->knife_edges_;
  for (int input = 0; input < network.input_count; ++input) {
    if (inputs.is_summed(input)) units_[input].sum = input_value(input);
  }
  for (int index = 0; index < network.layers.size(); ++index) {
    const Layer& layer = network.layers[index];
    const bool pools = layer.kind == Layer::Kind::Maximum || layer.kind == Layer::Kind::Minimum;
    for (int neuron = 0; neuron < layer.neurons.size(); ++neuron) {
      units_[layer.first_unit + neuron] =
          pools ? pool(layer, layer.neurons[neuron]) : activate(index, neuron);
    }
  }
}

// A perturbed image is clipped to the domain.
Literal Evaluation::input_reaches(int input, InputValue value) {
  const Interval range = model_.domain.ranges[input];
  if (place_.fixed != nullptr) return Literal::constant((*place_.fixed)[input] >= value);
  if (place_.image == nullptr) return inputs_.reaches(input, place_.side, value);
  if (value <= range.low || value > range.high) return Literal::constant(value <= range.low);
  return inputs_.reaches(input, place_.side, value - (*place_.image)[input]);
}

Sum Evaluation::input_value(int input) {
  if (place_.fixed != nullptr) return {(*place_.fixed)[input]};
  Sum value = inputs_.value(input, place_.side);
  if (place_.image == nullptr) return value;
  value.base += (*place_.image)[input];
  const Interval range = model_.domain.ranges[input], moved = value.range();
  if (range.contains(moved.low) && range.contains(moved.high)) return value;
  Sum clipped{range.nearest(moved.low)};
  for (InputValue level = clipped.base + 1; level <= range.nearest(moved.high); ++level)
    clipped.terms.push_back({1, input_reaches(input, level)});
  return clipped;
}

Sum Evaluation::sum_of(const Layer& layer, const Neuron& neuron) const {
  const std::span<const Unit> patch = layer.patch(neuron.patch);
  const WideRow weights = layer.weights->row(neuron.row);
  Sum sum;
  for (int place = 0; place < weights.places(); ++place) {
    const std::span<const std::int16_t> digits = weights.place(place);
    for (std::size_t i = 0; i < patch.size(); ++i) {
      if (digits[i] != 0 && patch[i] != kPadding)
        sum.add(units_[patch[i]].sum, digits[i] * place_value(place));
    }
  }
  if (!inputs_.flips_weights() || layer.flip_rows.empty()) return sum;
  // A flip adds -weight * (2 * unit + pivot).
  const auto [first, pivot] = layer.flip_rows[neuron.row];
  for (int i = 0; first >= 0 && i < patch.size(); ++i) {
    if (weights[i] == 0 || patch[i] == kPadding) continue;
    const Literal flipped = inputs_.flips(first + i);
    const Sum& unit = units_[patch[i]].sum;
    Sum change{0, {{2 * unit.base + pivot, flipped}}};
    for (const Term& term : unit.terms)
      change.terms.push_back({2 * term.coefficient, formula_.both(flipped, term.literal)});
    sum.add(change, -weights[i]);
  }
  return sum;
}

Evaluation::Value Evaluation::activate(int layer_index, int neuron_index) {
  const Layer& layer = model_.network.layers[layer_index];
  const Neuron& neuron = layer.neurons[neuron_index];
  const Activation& activation = layer.activations[neuron.activation];
  const Sum sum = layer.kind == Layer::Kind::Sum ? sum_of(layer, neuron) : Sum{};
  const auto gate = [&](const Step& step) {
    if (layer.kind == Layer::Kind::Sum) return formula_.gate(sum, step.may_from, step.must_from);
    const Literal may = input_reaches(layer.patch(neuron.patch).front(), step.may_from);
    const Literal must = input_reaches(layer.patch(neuron.patch).front(), step.must_from);
    return may == must ? formula_.any({may}) : formula_.gate(Sum::of({may, must}), 1, 2);
  };

  Value value{{activation.base}, true};
  Literal reached = kAlways;
  for (int index = 0; index < activation.steps.size(); ++index) {
    const Step& step = activation.steps[index];
    const Literal reached_before = std::exchange(reached, gate(step));
    formula_.outline.gates.back().step = {place_.copy, layer_index, neuron_index, index};
    if (step.is_knife_edge()) round_alike({this, &layer, neuron_index}, index, reached);
    // A fall is a rise on the step's negation, and those come in the opposite order.
    value.sum.base += std::min(step.rise, 0);
    value.sum.terms.push_back({std::abs(step.rise), step.rise < 0 ? ~reached : reached});
    if (index == 0) continue;
    const Step& before = activation.steps[index - 1];
    if ((before.rise < 0) != (step.rise < 0) || step.overlaps(before)) value.is_ordered = false;
    if (step.overlaps(before) && step.can_swap_with(before))
      formula_.clause({~reached, reached_before});
  }
  if (!activation.steps.empty() && activation.steps.front().rise < 0)
    std::reverse(value.sum.terms.begin(), value.sum.terms.end());
  return value;
}

Literal Evaluation::reaches(const Value& value, std::int64_t bound) {
  if (!value.is_ordered) {
    const Literal reached = formula_.reaches(value.sum, bound);
    formula_.outline.gates.back().is_level = true;
    return reached;
  }
  std::int64_t level = value.sum.base;
  if (bound <= level) return kAlways;
  for (const Term& term : value.sum.terms) {
    if ((level += term.coefficient) >= bound) return term.literal;
  }
  return kNever;
}

// A maximum reaches a level when any of its values does, and a minimum when all do.
Evaluation::Value Evaluation::pool(const Layer& layer, const Neuron& neuron) {
  std::vector<const Value*> window;
  std::set<std::int64_t> levels;
  for (const Unit unit : layer.patch(neuron.patch)) {
    if (unit == kPadding) continue;
    const Value& value = *window.emplace_back(&units_[unit]);
    const Interval range = value.sum.range();
    std::int64_t level = range.low;
    levels.insert(level);
    for (std::size_t i = 0; level < range.high; ++i)
      levels.insert(level += value.is_ordered ? value.sum.terms[i].coefficient : 1);
  }
  Value pooled{{*levels.begin()}, true};
  for (auto level = std::next(levels.begin()); level != levels.end(); ++level) {
    Sum count;
    for (const Value* value : window) count.terms.push_back({1, reaches(*value, *level)});
    const std::int64_t needed = layer.kind == Layer::Kind::Maximum ? 1 : std::ssize(window);
    pooled.sum.terms.push_back({*level - *std::prev(level), formula_.reaches(count, needed)});
  }
  return pooled;
}

// It holds if the two units have other values.
Literal Evaluation::differs(const Sum& own, const Sum& other) {
  const auto [entry, is_new] = differs_.try_emplace({&own, &other});
  if (!is_new) return entry->second;
  if (own.base != other.base ||
      !std::ranges::equal(own.terms, other.terms, {}, &Term::coefficient, &Term::coefficient)) {
    Sum difference = own;
    difference.add(other, -1);
    return entry->second =
               formula_.any({formula_.reaches(difference, 1), ~formula_.reaches(difference, 0)});
  }
  std::vector<Literal> parts;
  for (std::size_t i = 0; i < own.terms.size(); ++i) {
    const Literal a = own.terms[i].literal, b = other.terms[i].literal;
    parts.push_back(formula_.any({formula_.both(a, ~b), formula_.both(~a, b)}));
  }
  return entry->second = formula_.any(parts);
}

// One of these holds unless the layer's neuron of that number adds up the same as the other.
std::vector<Literal> Evaluation::differences(const Layer& layer, const Site& other) {
  const Operands ours(layer, layer.neurons[other.neuron]),
      theirs(*other.layer, other.layer->neurons[other.neuron]);
  if (layer.kind != other.layer->kind || ours.weights != theirs.weights || inputs_.flips_weights())
    return {kAlways};
  if (layer.kind == Layer::Kind::Threshold) {
    const Unit input = ours.units.front();
    const bool is_shared =
        other.evaluation->place_.fixed == nullptr && inputs_.is_shared(input, place_.side);
    const bool is_same = other.evaluation == this || is_shared || inputs_.is_fixed(input);
    return {Literal::constant(!is_same || ours.units != theirs.units)};
  }
  std::vector<Literal> parts;
  parts.reserve(ours.units.size());
  for (std::size_t i = 0; i < ours.units.size(); ++i)
    parts.push_back(
        differs(units_[ours.units[i]].sum, other.evaluation->units_[theirs.units[i]].sum));
  return parts;
}

// One runtime rounds equal arithmetic on equal values alike.
void Evaluation::round_alike(const Site& own, int step, Literal reached) {
  const std::tuple key(own.activation().spelling, own.neuron, step);
  // The step's own gate goes last, so that it comes after all that it depends on.
  const Outline::Gate gate = formula_.outline.gates.back();
  formula_.outline.gates.pop_back();
  for (auto [entry, end] = knife_edges_.equal_range(key); entry != end; ++entry) {
    const auto& [other, other_reached] = entry->second;
    if (own.activation().steps != other.activation().steps) continue;
    if (other.evaluation == this && model_.network.has_residue) continue;
    const std::vector<Literal> parts = differences(*own.layer, other);
    if (parts == std::vector{kAlways}) continue;
    const Literal is_unlike = formula_.any(parts);
    formula_.clause({is_unlike, reached, ~other_reached});
    formula_.clause({is_unlike, ~reached, other_reached});
  }
  formula_.outline.gates.push_back(gate);
  knife_edges_.emplace(key, std::pair(own, reached));
}

std::vector<Literal> Evaluation::logits_may_differ() {
  if (place_.twin == nullptr) return {kAlways};
  const Network &own = model_.network, &other = place_.twin->model_.network;
  if (own.head.neurons.size() != other.head.neurons.size()) return {kAlways};
  std::set<Literal> parts;
  for (int logit = 0; logit < own.head.neurons.size(); ++logit) {
    const auto spelling = [&](const Network& of) {
      return of.scores[of.head.neurons[logit].activation].spelling;
    };
    if (spelling(own) != spelling(other)) return {kAlways};
    for (const Literal part : differences(own.head, {place_.twin, &other.head, logit}))
      parts.insert(part);
  }
  return {parts.begin(), parts.end()};
}

}  // namespace bnn::pb
