#include "lib/network/summary.hpp"

#include <limits>

namespace bnn {
namespace {

constexpr Interval kNoValues{std::numeric_limits<std::int64_t>::max(),
                             std::numeric_limits<std::int64_t>::min()};

void include(Interval& interval, Interval more) {
  interval = {std::min(interval.low, more.low), std::max(interval.high, more.high)};
}

Interval activation_values(const Activation& activation) {
  Interval values{activation.base, activation.base};
  std::int64_t value = activation.base;
  for (const Step& step : activation.steps) {
    value += step.rise;
    include(values, {value, value});
  }
  return values;
}

Interval weight_values(const Layer& layer) {
  if (!layer.weights) return {};
  Interval values = kNoValues;
  for (int index = 0; index < layer.weights->rows(); ++index) {
    const WideRow row = layer.weights->row(index);
    for (int column = 0; column < row.columns; ++column)
      include(values, {row[column], row[column]});
  }
  return values;
}

// Adds the values of the layer's units to `units`.
LayerSummary summarize_layer(const Layer& layer, std::vector<Interval>& units) {
  LayerSummary summary{.values = kNoValues, .weights = weight_values(layer)};
  for (const Neuron& neuron : layer.neurons) {
    Interval values = kNoValues;
    if (layer.activations.empty()) {
      for (const Unit unit : layer.patch(neuron.patch)) {
        if (unit != kPadding) include(values, units[unit]);
      }
    } else {
      const Activation& activation = layer.activations[neuron.activation];
      values = activation_values(activation);
      summary.most_steps = std::max<int>(summary.most_steps, activation.steps.size());
    }
    summary.constant_neurons += values.size() == 1 ? 1 : 0;
    include(summary.values, values);
    units.push_back(values);
  }
  return summary;
}

}  // namespace

std::vector<LayerSummary> summarize_layers(const Network& network) {
  std::vector<Interval> units(network.input_count);  // no pool reads an input itself
  std::vector<LayerSummary> summaries;
  summaries.reserve(network.layers.size() + 1);
  for (const Layer& layer : network.layers) summaries.push_back(summarize_layer(layer, units));
  summaries.push_back({.weights = weight_values(network.head)});
  return summaries;
}

std::vector<KnifeEdge> list_knife_edges(const Network& network) {
  std::vector<KnifeEdge> edges;
  for (int index = 0; index < network.layers.size(); ++index) {
    const Layer& layer = network.layers[index];
    if (layer.activations.empty()) continue;
    std::vector<std::vector<int>> users(layer.activations.size());
    for (int neuron = 0; neuron < layer.neurons.size(); ++neuron) {
      users[layer.neurons[neuron].activation].push_back(neuron);
    }
    for (int activation = 0; activation < users.size(); ++activation) {
      Interval listed = kNoValues;
      for (const Step& step : layer.activations[activation].steps) {
        const Interval sums{step.may_from, step.must_from - 1};
        if (!step.is_knife_edge() || sums == listed) continue;
        edges.push_back({index, users[activation], sums});
        listed = sums;
      }
    }
  }
  return edges;
}

std::vector<int> inexact_logits(const Network& network) {
  std::vector<int> logits;
  for (int logit = 0; logit < network.head.neurons.size(); ++logit) {
    if (!network.scores[network.head.neurons[logit].activation].is_exact()) logits.push_back(logit);
  }
  return logits;
}

}  // namespace bnn
