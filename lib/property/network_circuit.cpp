#include "lib/property/network_circuit.hpp"

#include <algorithm>
#include <utility>

#include "lib/base/error.hpp"

namespace bnn {
namespace {

class LayerGates {
 public:
  LayerGates(Builder& builder, std::vector<Value>& units, int copy, bool exact_edges)
      : builder_(builder), units_(units), copy_(copy), exact_edges_(exact_edges) {}

  void add(const Layer& layer, int layer_index) {
    layer_ = &layer;
    layer_index_ = layer_index;
    std::optional<Sums> sums;
    for (neuron_ = 0; neuron_ < layer.neurons.size(); ++neuron_) {
      const Neuron& neuron = layer.neurons[neuron_];
      Value& unit = units_[layer.first_unit + neuron_];
      if (layer.kind == Layer::Kind::Threshold) {
        const Value& input = units_[layer.patch(neuron.patch).front()];
        unit = activate(neuron, input.range, [&](std::int64_t bound) {
          return builder_.unfolded(builder_.at_least(input, bound));
        });
      } else if (layer.kind == Layer::Kind::Sum) {
        if (neuron_ == 0 || neuron.patch != layer.neurons[neuron_ - 1].patch) {
          sums.emplace(patch_values(neuron), layer.weights);
        }
        unit = activate(neuron, sums->range(neuron.row), [&](std::int64_t bound) {
          return builder_.at_least(*sums, neuron.row, bound);
        });
      } else {
        unit = pool(patch_values(neuron), layer.kind == Layer::Kind::Maximum);
      }
    }
  }

 private:
  std::vector<const Value*> patch_values(const Neuron& neuron) const {
    std::vector<const Value*> values;
    values.reserve(layer_->fan_in);
    for (const Unit unit : layer_->patch(neuron.patch)) {
      values.push_back(unit == kPadding ? nullptr : &units_[unit]);
    }
    return values;
  }

  std::string neuron_name() const {
    return fmt::format("neuron {} of '{}'", neuron_, layer_->name);
  }

  template <typename Reaches>
  Value activate(const Neuron& neuron, Interval sum, Reaches reaches) {
    const Activation& activation = layer_->activations[neuron.activation];
    Legend& legend = builder_.circuit().legend;
    Value value = Value::constant(activation.base);
    int falls = 0;
    for (int index = 0; index < activation.steps.size(); ++index) {
      const Step& step = activation.steps[index];
      const bool in_reach =
          step.is_knife_edge() && step.may_from <= sum.high && step.must_from > sum.low;
      if (in_reach && exact_edges_ && legend.exact_edge.empty()) legend.exact_edge = neuron_name();
      Lit reached;
      if (in_reach && !exact_edges_) {
        const Lit may = reaches(step.may_from);
        reached = builder_.add_edge(neuron_name(), may, reaches(step.must_from));
        value.ladder = false;
      } else {
        reached = reaches(step.from);
      }
      if (reached == kTrue) value.base += step.rise;
      if (reached.is_constant() || step.rise == 0) continue;
      legend.neurons.push_back({copy_, layer_index_, neuron_, index, reached});
      value.terms.push_back({reached ^ (step.rise < 0), std::abs(step.rise)});
      value.base += std::min(step.rise, 0);
      falls += step.rise < 0 ? 1 : 0;
    }
    if (falls > 0) std::reverse(value.terms.begin(), value.terms.end());
    if (falls > 0 && falls < value.terms.size()) value.ladder = false;
    value.range = {value.base, value.base};
    for (const Term& term : value.terms) value.range.high += term.weight;
    return value;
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
      if (value->ladder || value->terms.size() == 1) {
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
  std::vector<Value>& units_;
  int copy_;
  bool exact_edges_;
  const Layer* layer_ = nullptr;
  int layer_index_ = 0;
  int neuron_ = 0;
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

void add_input_uses(const Network& network, bool exact_edges, std::vector<InputUse>& uses) {
  uses.resize(network.input_count);
  mark_raw_inputs(network.head, uses);
  for (const Layer& layer : network.layers) {
    if (layer.kind != Layer::Kind::Threshold) {
      mark_raw_inputs(layer, uses);
      continue;
    }
    for (const Neuron& neuron : layer.neurons) {
      const Unit input = layer.patch(neuron.patch).front();
      if (input >= network.input_count) continue;
      for (const Step& step : layer.activations[neuron.activation].steps) {
        std::vector<InputValue>& cuts = uses[input].cuts;
        if (exact_edges) {
          cuts.push_back(step.from);
        } else {
          cuts.insert(cuts.end(), {step.may_from, step.must_from});
        }
      }
    }
  }
}

NetworkCopy add_network(Builder& builder, const Network& network, std::vector<Value> inputs,
                        int copy, bool exact_edges) {
  NetworkCopy result{&network, std::move(inputs)};
  result.units.resize(network.unit_count);
  LayerGates gates(builder, result.units, copy, exact_edges);
  for (int index = 0; index < network.layers.size(); ++index) {
    gates.add(network.layers[index], index);
  }
  return result;
}

}  // namespace bnn
