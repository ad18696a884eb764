// The paper's salient pixels: back-propagate the label's lead through the integer network, with
// every step passed straight through. A step passes more the nearer the sum lies to it.
#include "lib/query/saliency.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/query/region.hpp"

namespace bnn {
namespace {

class Backward {
 public:
  Backward(const Network& network, const Point& image)
      : network_(network), units_(evaluate_units(network, image)), slopes_(network.unit_count) {}

  std::vector<double> input_slopes(const std::vector<double>& logit_slopes) && {
    for (int logit = 0; logit < logit_slopes.size(); ++logit) {
      const Neuron& neuron = network_.head.neurons[logit];
      const Score& score = network_.scores[neuron.activation];
      const double rise = double{score.value(score.size() - 1)} - score.value(0);
      const auto run = static_cast<double>(score.size() * score.stride);
      spread(network_.head, neuron, logit_slopes[logit] * rise / run);
    }
    for (auto layer = network_.layers.rbegin(); layer != network_.layers.rend(); ++layer) {
      for (int index = 0; index < layer->neurons.size(); ++index) {
        pass(*layer, layer->neurons[index], layer->first_unit + index);
      }
    }
    slopes_.resize(network_.input_count);
    return std::move(slopes_);
  }

 private:
  template <typename Visit>
  static void for_each_weight(const Layer& layer, const Neuron& neuron, Visit visit) {
    const std::span<const Unit> patch = layer.patch(neuron.patch);
    for (int i = 0; i < patch.size(); ++i) {
      if (patch[i] == kPadding) continue;
      visit(patch[i], layer.kind == Layer::Kind::Sum ? layer.weights->row(neuron.row)[i] : 1);
    }
  }

  void spread(const Layer& layer, const Neuron& neuron, double slope) {
    for_each_weight(layer, neuron,
                    [&](Unit unit, std::int64_t weight) { slopes_[unit] += slope * weight; });
  }

  void pass(const Layer& layer, const Neuron& neuron, Unit own) {
    if (layer.kind == Layer::Kind::Maximum || layer.kind == Layer::Kind::Minimum) {
      for_each_weight(layer, neuron, [&](Unit unit, std::int64_t) {
        if (units_[unit] == units_[own]) slopes_[unit] += slopes_[own];
      });
      return;
    }
    double sum = 0, spread_squared = 1;
    for_each_weight(layer, neuron, [&](Unit unit, std::int64_t weight) {
      const auto term = static_cast<double>(units_[unit] * weight);
      sum += term;
      if (layer.kind == Layer::Kind::Sum) spread_squared += term * term;
    });
    double slope = 0;
    for (const Step& step : layer.activations[neuron.activation].steps) {
      const double gap = sum - static_cast<double>(step.from) + 0.5;
      slope += step.rise / std::sqrt(spread_squared + gap * gap);
    }
    spread(layer, neuron, slopes_[own] * slope);
  }

  const Network& network_;
  std::vector<std::int64_t> units_;
  std::vector<double> slopes_;
};

// The lead of the image's class over the target, or else over its nearest rival.
std::vector<double> lead_slopes(const Query& query, int image) {
  const std::vector<float> logits = evaluate_logits(query.model->network, query.images[image]);
  const ClassIndex label =
      query.labels.empty() ? top_class(logits, query.model->graph.head) : query.labels[image];
  if (logits.size() == 1) return {label.value == 1 ? 1.0 : -1.0};
  int rival = label.value == 0 ? 1 : 0;
  for (int other = 0; other < logits.size(); ++other) {
    if (other != label.value && logits[other] > logits[rival]) rival = other;
  }
  if (query.target && query.target != label) rival = query.target->value;
  std::vector<double> slopes(logits.size());
  slopes[label.value] = 1;
  slopes[rival] = -1;
  return slopes;
}

}  // namespace

std::vector<bool> salient_mask(const Query& query, double fraction) {
  const Network& network = query.model->network;
  std::vector<double> saliency(network.input_count);
  for (int image = 0; image < query.images.size(); ++image) {
    const std::vector<double> slopes =
        Backward(network, query.images[image]).input_slopes(lead_slopes(query, image));
    for (int input = 0; input < slopes.size(); ++input) saliency[input] += std::fabs(slopes[input]);
  }
  std::vector<int> ranking;
  for (int input = 0; input < network.input_count; ++input) {
    if (may_change(query, input)) ranking.push_back(input);
  }
  std::stable_sort(ranking.begin(), ranking.end(),
                   [&](int a, int b) { return saliency[a] > saliency[b]; });
  constexpr double kDecimalSlack = 1e-9;  // 0.07 of 100 inputs is 7, not 8
  const double kept = std::ceil(fraction * static_cast<double>(ranking.size()) - kDecimalSlack);
  std::vector<bool> mask(network.input_count);
  for (int rank = 0; rank < kept && rank < ranking.size(); ++rank) mask[ranking[rank]] = true;
  return mask;
}

}  // namespace bnn
