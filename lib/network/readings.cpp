// Interval arithmetic on the integer network. One neuron in doubt soon blurs all later layers, so
// the earliest ones are split into their values.
#include "lib/network/readings.hpp"

#include <algorithm>
#include <limits>

#include "lib/base/control.hpp"
#include "lib/network/patch_sums.hpp"

namespace bnn {
namespace {

Interval activation_range(const Activation& activation, Interval sum) {
  Interval values{activation.base, activation.base};
  for (const Step& step : activation.steps) {
    const std::int64_t must = sum.low >= step.must_from ? step.rise : 0;
    const std::int64_t may = sum.high >= step.may_from ? step.rise : 0;
    values.low += std::min(must, may);
    values.high += std::max(must, may);
  }
  return values;
}

std::int64_t smallest_rise(const Activation& activation) {
  std::int64_t smallest = std::numeric_limits<std::int32_t>::max();
  for (const Step& step : activation.steps)
    smallest = std::min<std::int64_t>(smallest, std::abs(step.rise));
  return smallest;
}

}  // namespace

PointReadings::PointReadings(const Network& network, const Point& input)
    : network_(network), low_(input), logits_(network.head.neurons.size()) {
  low_.resize(network.unit_count);
  high_ = low_;
  evaluate_from(0);
  if (const Place place = first_doubt(); place.layer < network.layers.size()) {
    doubt_ = neuron_name(network.layers[place.layer], place.neuron);
  }
}

template <typename Visit>
void PointReadings::for_each_sum(const Layer& layer, Visit visit) const {
  PatchSums sums(layer, low_);
  std::vector<std::pair<int, std::int64_t>> widths;  // of the patch's columns that are in doubt
  for (int index = 0; index < layer.neurons.size(); ++index) {
    const Neuron& neuron = layer.neurons[index];
    if (index == 0 || neuron.patch != layer.neurons[index - 1].patch) {
      widths.clear();
      const std::span<const Unit> patch = layer.patch(neuron.patch);
      for (int column = 0; column < patch.size(); ++column) {
        const Unit unit = patch[column];
        if (unit != kPadding && low_[unit] != high_[unit])
          widths.emplace_back(column, high_[unit] - low_[unit]);
      }
    }
    const std::int64_t at_lows = sums.of(neuron);
    Interval sum{at_lows, at_lows};
    const WideRow weights = layer.weights->row(neuron.row);
    for (const auto& [column, width] : widths) {
      sum.low += std::min<std::int64_t>(weights[column] * width, 0);
      sum.high += std::max<std::int64_t>(weights[column] * width, 0);
    }
    visit(index, sum);
  }
}

void PointReadings::evaluate_from(std::size_t first_layer) {
  for (const Layer& layer : std::span(network_.layers).subspan(first_layer)) {
    const auto activate = [&](int index, Interval sum) {
      const Interval values =
          activation_range(layer.activations[layer.neurons[index].activation], sum);
      low_[layer.first_unit + index] = values.low;
      high_[layer.first_unit + index] = values.high;
    };
    if (layer.kind == Layer::Kind::Sum) {
      for_each_sum(layer, activate);
      continue;
    }
    for (int index = 0; index < layer.neurons.size(); ++index) {
      const Neuron& neuron = layer.neurons[index];
      if (layer.kind == Layer::Kind::Threshold) {
        activate(index, {low_[layer.patches[neuron.patch]], high_[layer.patches[neuron.patch]]});
      } else {
        low_[layer.first_unit + index] = pooled_value(layer, neuron, low_);
        high_[layer.first_unit + index] = pooled_value(layer, neuron, high_);
      }
    }
  }
  for_each_sum(network_.head, [&](int index, Interval sum) {
    const Score& score = network_.scores[network_.head.neurons[index].activation];
    const Interval entries = score.entries(sum);
    logits_[index] = {score.possible(entries.low).low, score.possible(entries.high).high};
  });
}

PointReadings::Place PointReadings::first_doubt() const {
  const auto unit = std::mismatch(low_.begin(), low_.end(), high_.begin()).first - low_.begin();
  Place place;
  for (const Layer& layer : network_.layers) {
    place.neuron = static_cast<int>(unit - layer.first_unit);
    if (place.neuron < layer.neurons.size()) break;
    ++place.layer;
  }
  return place;
}

bool PointReadings::all_pass(const std::function<bool(const LogitRanges&)>& test,
                             std::int64_t& effort) {
  if (test(logits_)) return true;
  const Place place = first_doubt();
  if (place.layer == network_.layers.size()) return false;
  const Layer& layer = network_.layers[place.layer];
  const Unit unit = layer.first_unit + place.neuron;
  const Interval whole{low_[unit], high_[unit]};
  const auto narrow_to = [&](Interval values) {
    low_[unit] = values.low;
    high_[unit] = values.high;
    evaluate_from(place.layer + 1);
  };
  // The fixed part also bounds the depth of this recursion.
  // Giving up only leaves a doubt. A few more splits keep the report of a stopped run sharp.
  constexpr std::int64_t kEffortAfterStop = 8'000'000;
  if (stopped()) effort = std::min(effort, kEffortAfterStop);
  effort -= 1'000'000;
  for (const Layer& later : std::span(network_.layers).subspan(place.layer + 1)) {
    effort -= std::ssize(later.neurons) * later.fan_in;
  }
  if (effort < 0) return false;
  const std::int64_t next =
      whole.low + smallest_rise(layer.activations[layer.neurons[place.neuron].activation]);
  narrow_to({whole.low, whole.low});
  bool passes = all_pass(test, effort);
  if (passes) {
    narrow_to({std::min(next, whole.high), whole.high});
    passes = all_pass(test, effort);
  }
  narrow_to(whole);
  return passes;
}

}  // namespace bnn
