#include "lib/compile/network_circuit.hpp"

#include <algorithm>
#include <utility>

#include "lib/base/error.hpp"
#include "lib/compile/flip_circuit.hpp"

namespace bnn {
namespace {

// Positive weights first and negative ones after them, so that each can read its own bound.
std::shared_ptr<const Weights> split_by_sign(const Weights& weights) {
  Weights split{weights.rows, 2 * weights.columns};
  split.values.reserve(2 * weights.values.size());
  for (int row = 0; row < weights.rows; ++row) {
    for (const auto weight : weights.row(row))
      split.values.push_back(std::max<std::int16_t>(weight, 0));
    for (const auto weight : weights.row(row))
      split.values.push_back(std::min<std::int16_t>(weight, 0));
  }
  return std::make_shared<const Weights>(std::move(split));
}

class ValueOfSteps {
 public:
  explicit ValueOfSteps(std::int64_t base) : value_(Value::constant(base)) {}

  void add(Lit reached, std::int32_t rise, bool in_order) {
    if (reached == kTrue) value_.base += rise;
    if (reached.is_constant()) return;
    value_.terms.push_back({reached ^ (rise < 0), std::abs(rise)});
    value_.base += std::min(rise, 0);
    value_.order_encoded = value_.order_encoded && in_order;
    falls_ += rise < 0 ? 1 : 0;
  }

  Value finish() && {
    if (falls_ > 0) std::reverse(value_.terms.begin(), value_.terms.end());
    if (falls_ > 0 && falls_ < value_.terms.size()) value_.order_encoded = false;
    value_.order_encoded = value_.order_encoded || value_.terms.size() == 1;
    value_.range = {value_.base, value_.base};
    for (const Term& term : value_.terms) value_.range.high += term.weight;
    return std::move(value_);
  }

 private:
  Value value_;
  int falls_ = 0;
};

class LayerGates {
 public:
  LayerGates(Builder& builder, NetworkCopy& copy, int layer_index)
      : builder_(builder),
        copy_(copy),
        layer_(copy.network->layers[layer_index]),
        layer_index_(layer_index),
        flips_(layer_.flip_rows.empty() ? nullptr : copy.options.flips) {}

  void add(const std::vector<InputUse>& uses) {
    for (; neuron_ < layer_.neurons.size(); ++neuron_) {
      if (layer_.kind == Layer::Kind::Threshold) {
        add_threshold(uses[patch().front()]);
      } else if (layer_.kind == Layer::Kind::Sum) {
        add_sum();
      } else {
        const bool maximum = layer_.kind == Layer::Kind::Maximum;
        copy_.units[unit()] = pool(patch_values(false), maximum);
        if (patch_in_doubt()) set_high(pool(patch_values(true), maximum));
      }
    }
  }

 private:
  const Neuron& neuron() const { return layer_.neurons[neuron_]; }
  Unit unit() const { return layer_.first_unit + neuron_; }
  std::span<const Unit> patch() const { return layer_.patch(neuron().patch); }
  const Activation& activation() const { return layer_.activations[neuron().activation]; }

  bool patch_in_doubt() const {
    return !copy_.highest.empty() && std::any_of(patch().begin(), patch().end(), [&](Unit cell) {
      return copy_.highest.contains(cell);
    });
  }

  const Value* value_of(Unit cell, bool high) const {
    return cell == kPadding ? nullptr : high ? &copy_.high(cell) : &copy_.units[cell];
  }

  std::vector<const Value*> patch_values(bool high) const {
    std::vector<const Value*> values;
    for (const Unit cell : patch()) values.push_back(value_of(cell, high));
    return values;
  }

  // The patch once for each digit of the weights, after the columns that are given.
  std::vector<Sums::Column> patch_columns(bool high, std::vector<Sums::Column> columns = {}) const {
    columns.reserve(columns.size() + layer_.weights->digits->columns);
    for (int place = 0; place < layer_.weights->places(); ++place) {
      for (const Unit cell : patch()) columns.push_back({value_of(cell, high), place_value(place)});
    }
    return columns;
  }

  void set_high(Value high) {
    if (high != copy_.units[unit()]) copy_.highest.emplace(unit(), std::move(high));
  }

  void add_threshold(const InputUse& use) {
    const Value& input = copy_.units[patch().front()];
    const auto reaches = [&](std::int64_t bound) {
      return builder_.unfolded(builder_.at_least(input, bound));
    };
    activate([&](int index, const Step& step) {
      if (!use.sharp_steps.empty()) return Truth::of(reaches(use.sharp_steps[index]));
      return across_edge(step, input.range, reaches);
    });
  }

  void add_sum() {
    if (neuron_ == 0 || neuron().patch != layer_.neurons[neuron_ - 1].patch) {
      high_sums_.reset();
      if (patch_in_doubt()) {
        if (!split_weights_) split_weights_ = split_by_sign(*layer_.weights->digits);
        sums_.emplace(patch_columns(true, patch_columns(false)), split_weights_);
        high_sums_.emplace(patch_columns(false, patch_columns(true)), split_weights_);
      } else {
        sums_.emplace(patch_columns(false), layer_.weights->digits);
      }
    }
    const int row = neuron().row;
    const Interval slack = flips_ != nullptr ? flips_->reach(layer_, neuron(), copy_) : Interval{};
    const auto range_of = [&](Sums& sums) {
      return Interval{sums.range(row).low + slack.low, sums.range(row).high + slack.high};
    };
    const auto at_least = [&](Sums& sums, std::int64_t bound) {
      if (flips_ == nullptr) return builder_.at_least(sums, row, bound);
      // Most neurons are too far from their steps to need the gates of the flips.
      const Interval range = range_of(sums);
      if (bound <= range.low || bound > range.high) return Lit::constant(bound <= range.low);
      Value sum = flips_->shift(layer_, neuron(), copy_);
      add_multiple(sum, sums.value(row), 1);
      return builder_.at_least(std::move(sum.terms), bound - sum.base);
    };
    const auto reaches = [&](std::int64_t bound) { return at_least(*sums_, bound); };
    activate([&](int /*index*/, const Step& step) {
      if (!high_sums_) return across_edge(step, range_of(*sums_), reaches);
      return Truth{reaches(step.must_from), at_least(*high_sums_, step.may_from)};
    });
  }

  template <typename Reaches>
  static Truth across_edge(const Step& step, Interval sum, Reaches reaches) {
    const bool in_reach =
        step.is_knife_edge() && step.may_from <= sum.high && step.must_from > sum.low;
    if (!in_reach) return Truth::of(reaches(step.from));
    return {reaches(step.must_from), reaches(step.may_from)};
  }

  // Equal where one reading must round alike: the same neuron of equal layers, on equal values.
  Fingerprint identity(int step) const {
    Fingerprint print = activation().spelling;
    print.add(neuron_).add(step);
    if (!copy_.rounds_like_others()) print.add(copy_.options.index);
    for (int column = 0; column < layer_.fan_in; ++column) {
      const std::int64_t weight = layer_.weights ? layer_.weights->row(neuron().row)[column] : 1;
      // A weight that was rounded to 0, or has cancelled, still has a say in the rounding.
      const bool is_absent = weight == 0 && !layer_.has_real_weights && !layer_.sums_sums;
      if (is_absent || patch()[column] == kPadding) continue;
      const Value& value = copy_.units[patch()[column]];
      print.add(column).add(weight).add(value.base);
      for (const Term& term : value.terms) print.add(term.lit.code()).add(term.weight);
      if (layer_.weights) continue;
      // A cell of an input can hold several values of a knife edge, and two points one each.
      print.add(value.range);
      if (value.terms.empty() && value.range.size() > 1 && !copy_.options.shares_inputs)
        print.add(copy_.options.index);
    }
    return print;
  }

  template <typename Reached>
  void activate(Reached reached_at) {
    Legend& legend = builder_.circuit().legend;
    ValueOfSteps low(activation().base);
    std::optional<ValueOfSteps> high;
    const auto overlap = [](const Step& before, const Step& step) { return step.overlaps(before); };
    const bool lie_apart =
        std::ranges::adjacent_find(activation().steps, overlap) == activation().steps.end();
    for (int index = 0; index < activation().steps.size(); ++index) {
      const Step& step = activation().steps[index];
      Truth reached = reached_at(index, step);
      const bool in_order = reached.is_sharp() || !step.is_knife_edge() || lie_apart;
      if (!reached.is_sharp()) {
        if (legend.knife_edge.empty()) legend.knife_edge = neuron_name(layer_, neuron_);
        if (copy_.options.edges == Edges::Free) {
          reached =
              Truth::of(builder_.add_edge(neuron_name(layer_, neuron_), reached, identity(index)));
        } else if (!high) {
          high = low;
        }
      }
      if (reached.is_sharp() && !reached.must.is_constant()) {
        legend.neurons.push_back({copy_.options.index, layer_index_, neuron_, index, reached.must});
      }
      low.add(step.rise > 0 ? reached.must : reached.may, step.rise, in_order);
      if (high) high->add(step.rise > 0 ? reached.may : reached.must, step.rise, in_order);
    }
    copy_.units[unit()] = std::move(low).finish();
    if (high) set_high(std::move(*high).finish());
  }

  // The pool reaches a level when any (or every) value in the window does.
  Value pool(std::vector<const Value*> window, bool maximum) {
    std::erase(window, nullptr);
    invariant(!window.empty());
    const auto pick = [&](std::int64_t a, std::int64_t b) { return maximum == (a > b) ? a : b; };
    Interval range = window.front()->range;
    for (const Value* value : window) {
      range = {pick(range.low, value->range.low), pick(range.high, value->range.high)};
    }
    Value pooled = Value::constant(range.low);
    std::int64_t previous = range.low;
    for (const std::int64_t level : levels_within(window, range)) {
      std::vector<Lit> reached;
      reached.reserve(window.size());
      for (const Value* value : window) reached.push_back(builder_.at_least(*value, level));
      const Lit lit = maximum ? builder_.any(reached) : builder_.all(reached);
      if (lit == kTrue) pooled.base += level - previous;
      if (!lit.is_constant()) pooled.terms.push_back({lit, level - previous});
      previous = level;
    }
    pooled.range = {pooled.base, pooled.base};
    for (const Term& term : pooled.terms) pooled.range.high += term.weight;
    return pooled;
  }

  // Every value above range.low that something in the window may take, ascending.
  static std::vector<std::int64_t> levels_within(const std::vector<const Value*>& window,
                                                 Interval range) {
    std::vector<std::int64_t> levels;
    for (const Value* value : window) {
      std::int64_t level = value->base;
      levels.push_back(level);
      if (value->order_encoded || value->terms.size() == 1) {
        for (const Term& term : value->terms) levels.push_back(level += term.weight);
      } else {
        while (level < value->range.high) levels.push_back(++level);
      }
    }
    std::erase_if(levels, [&](auto level) { return level <= range.low || level > range.high; });
    std::sort(levels.begin(), levels.end());
    levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
    return levels;
  }

  Builder& builder_;
  NetworkCopy& copy_;
  const Layer& layer_;
  int layer_index_;
  const WeightFlips* flips_;
  int neuron_ = 0;
  std::optional<Sums> sums_, high_sums_;  // of the patch at hand
  std::shared_ptr<const Weights> split_weights_;
};

void mark_raw_inputs(const Layer& layer, std::vector<InputUse>& uses) {
  int marked = -1;
  for (const Neuron& neuron : layer.neurons) {
    if (std::exchange(marked, neuron.patch) == neuron.patch) continue;
    for (const Unit unit : layer.patch(neuron.patch)) {
      if (unit != kPadding && unit < uses.size()) uses[unit].raw = true;
    }
  }
}

}  // namespace

std::vector<InputValue> InputUse::all_cuts() const {
  std::vector<InputValue> all = cuts;
  all.insert(all.end(), sharp_steps.begin(), sharp_steps.end());
  if (!sharp_steps.empty()) return all;
  for (const Activation* reader : readers) {
    for (const Step& step : reader->steps) all.insert(all.end(), {step.may_from, step.must_from});
  }
  return all;
}

void sharpen_steps(Interval reach, InputUse& use) {
  if (use.raw || use.readers.size() != 1) return;
  const std::vector<Step>& steps = use.readers.front()->steps;
  std::vector<InputValue> places;
  for (const Step& step : steps) {
    const InputValue place =
        places.empty() ? step.may_from : std::max(step.may_from, places.back() + 1);
    const Interval edge{step.may_from, step.must_from};
    const bool is_cut = std::any_of(use.cuts.begin(), use.cuts.end(),
                                    [&](InputValue cut) { return edge.contains(cut); });
    const bool on_border = edge.contains(reach.low) || edge.contains(reach.high);
    const bool turns = (step.rise < 0) != (steps.front().rise < 0);
    const Step& before = steps[places.empty() ? 0 : places.size() - 1];
    if (step.overlaps(before) && !step.can_swap_with(before)) return;
    if (place > edge.high || turns || (step.is_knife_edge() && (is_cut || on_border))) return;
    places.push_back(place);
  }
  use.sharp_steps = std::move(places);
}

void add_input_uses(const Network& network, std::vector<InputUse>& uses) {
  uses.resize(network.input_count);
  mark_raw_inputs(network.head, uses);
  for (const Layer& layer : network.layers) {
    if (layer.kind != Layer::Kind::Threshold) {
      mark_raw_inputs(layer, uses);
      continue;
    }
    for (const Neuron& neuron : layer.neurons) {
      uses[layer.patch(neuron.patch).front()].readers.push_back(
          &layer.activations[neuron.activation]);
    }
  }
}

NetworkCopy add_network(Builder& builder, const Network& network, std::vector<Value> inputs,
                        const std::vector<InputUse>& uses, const CopyOptions& options) {
  NetworkCopy result{&network, options, std::move(inputs)};
  result.units.resize(network.unit_count);
  for (int index = 0; index < network.layers.size(); ++index) {
    LayerGates(builder, result, index).add(uses);
  }
  if (options.flips == nullptr) return result;
  for (const Neuron& logit : network.head.neurons)
    result.logit_shifts.push_back(options.flips->shift(network.head, logit, result));
  return result;
}

}  // namespace bnn
