#include "lib/synthetic/random_network.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "lib/base/control.hpp"
#include "lib/base/error.hpp"

namespace bnn::synthetic {

namespace {

constexpr double kMostWeights = 1 << 25, kMostUnits = 1 << 22, kMostWeightUses = 1 << 28;
// Thresholds come from a sample of inputs, which is smaller for a large network.
constexpr double kSampleWork = 4e9, kSampleBytes = 1 << 26, kFewestSamples = 16,
                 kMostSamples = 4096;
// Outputs' biases are multiples of its inverse, so that their sums stay exact in float32.
constexpr std::int64_t kBiasSteps = 64;
constexpr std::int64_t kFirstStride = 16 * kBiasSteps;
constexpr int kBalancingRounds = 96;

std::int64_t fan_in_of(const LayerPlan& plan, std::int64_t columns) {
  return plan.fan_in == 0 ? columns : std::min(plan.fan_in, columns);
}

// Also refuses a network that cannot be made.
std::int64_t sample_count(Grid grid, const std::vector<LayerPlan>& plans) {
  const auto limit = [](double count, double most, const char* what) {
    if (count > most) fail("the network would have over {:.0f} {}, which is the limit", most, what);
  };
  double weights = 0, uses = 0, units = 1.0 * grid.channels * grid.height * grid.width;
  for (const LayerPlan& plan : plans) {
    limit(units + plan.neurons, kMostUnits, "neurons");
    if (plan.kernel > std::min(grid.height, grid.width)) {
      fail("a {0}x{0} convolution does not fit the {1}x{2} values before it", plan.kernel,
           grid.height, grid.width);
    }
    const Layer layer{std::vector<Neuron>(plan.neurons), plan.kernel, plan.stride};
    const std::int64_t columns = layer.columns_on(grid), fan_in = fan_in_of(plan, columns);
    grid = layer.grid_on(grid);
    // A convolution's file holds its zeros too.
    limit(weights += 1.0 * plan.neurons * (plan.kernel > 0 ? columns : fan_in), kMostWeights,
          "weights");
    limit(units += grid.size(), kMostUnits, "neurons");
    limit(uses += 1.0 * grid.size() * fan_in, kMostWeightUses, "uses of weights");
  }
  return std::llround(
      std::clamp(std::min(kSampleWork / uses, kSampleBytes / units), kFewestSamples, kMostSamples));
}

Layer wired_layer(const LayerPlan& plan, Grid before, Random& random) {
  Layer layer{std::vector<Neuron>(plan.neurons), plan.kernel, plan.stride};
  const std::int64_t columns = layer.columns_on(before);
  Dealer dealer(random_order(columns, random));
  for (Neuron& neuron : layer.neurons) {
    for (const std::int32_t column : dealer.deal(fan_in_of(plan, columns), random))
      neuron.weights.push_back({column, random.chance(0.5) ? 1 : -1});
  }
  return layer;
}

// Sums go in steps of two, so the threshold lies just below the median or just above it.
float halving_bias(std::vector<std::int32_t> sums) {
  const auto middle = sums.begin() + std::ssize(sums) / 2;
  std::nth_element(sums.begin(), middle, sums.end());
  const std::int32_t median = *middle;
  const auto below = std::ranges::count_if(sums, [=](std::int32_t sum) { return sum < median; });
  const auto above = std::ranges::count_if(sums, [=](std::int32_t sum) { return sum > median; });
  return static_cast<float>(below > above ? 1 - median : -1 - median);
}

// In each round, every class goes part of the way to the bias that would give it its share if the
// others stayed. Sums are coarse, so the rounds need not settle: the most even one is kept.
void balance_classes(Layer& head, const Batch& before) {
  const std::int64_t classes = std::ssize(head.neurons), samples = before.samples;
  std::vector<std::vector<std::int32_t>> sums;
  for (const Neuron& neuron : head.neurons) sums.push_back(sums_of(head, neuron, before));
  std::vector<std::int64_t> biases(classes), needs(samples);
  const auto logit = [&](std::int64_t own, std::int64_t sample) {
    return kBiasSteps * sums[own][sample] + biases[own];
  };
  struct Podium {
    std::int64_t winner = 0, first = std::numeric_limits<std::int64_t>::min(), second = first;
  };
  std::int64_t least_spread = std::numeric_limits<std::int64_t>::max();
  for (int round = 0; round < kBalancingRounds; ++round) {
    throw_if_stopped();
    std::vector<Podium> podiums(samples);
    for (std::int64_t own = 0; own < classes; ++own) {
      for (std::int64_t sample = 0; sample < samples; ++sample) {
        Podium& podium = podiums[sample];
        const std::int64_t value = logit(own, sample);
        podium.second = std::max(podium.second, std::min(value, podium.first));
        if (value > podium.first) podium = {own, value, podium.second};
      }
    }
    std::vector<std::int64_t> wins(classes);
    for (const Podium& podium : podiums) ++wins[podium.winner];
    const std::int64_t spread = std::inner_product(wins.begin(), wins.end(), wins.begin(), 0L);
    const bool is_best = spread < least_spread;
    least_spread = std::min(least_spread, spread);
    for (std::int64_t own = 0; own < classes; ++own) {
      if (is_best) head.neurons[own].bias = static_cast<float>(biases[own]) / kBiasSteps;
      for (std::int64_t sample = 0; sample < samples; ++sample) {
        const Podium& podium = podiums[sample];
        needs[sample] = (podium.winner == own ? podium.second : podium.first) - logit(own, sample);
      }
      std::nth_element(needs.begin(), needs.begin() + samples / classes, needs.end());
      // The steps shrink to single ones, which settle who wins the many ties.
      const std::int64_t most = kFirstStride >> (round / 8);
      biases[own] += std::clamp(needs[samples / classes] / 2, -most, most) +
                     (wins[own] * classes < samples ? 1 : -1);
    }
  }
}

}  // namespace

std::vector<std::int32_t> Dealer::deal(std::size_t count, Random& random) {
  invariant(count <= columns_.size());
  std::vector<std::int32_t> hand;
  if (deck_.size() < count) {
    // What the hand takes from the old deck goes to the bottom of the new one.
    hand = std::exchange(deck_, columns_);
    std::ranges::sort(hand);
    random.shuffle(deck_);
    std::stable_partition(deck_.begin(), deck_.end(), [&](std::int32_t column) {
      return std::ranges::binary_search(hand, column);
    });
  }
  for (; hand.size() < count; deck_.pop_back()) hand.push_back(deck_.back());
  return hand;
}

std::vector<std::int32_t> random_order(std::int64_t count, Random& random) {
  std::vector<std::int32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  return order;
}

Point random_bits(std::int64_t count, Random& random) {
  Point bits(count);
  for (InputValue& bit : bits) bit = random.below(2);
  return bits;
}

Blueprint random_network(Grid input, const std::vector<LayerPlan>& plans, Random& random) {
  invariant(!plans.empty() && plans.back().kernel == 0);
  Batch batch{input, sample_count(input, plans)};
  batch.values.resize(input.size() * batch.samples);
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < batch.values.size(); ++i) {
    bits = i % 64 == 0 ? random.bits() : bits >> 1;
    batch.values[i] = (bits & 1) == 0 ? -1 : 1;
  }
  Blueprint network{input};
  for (const LayerPlan& plan : plans) {
    Layer& layer = network.layers.emplace_back(wired_layer(plan, batch.grid, random));
    // A single output is a class where it is positive, so it is balanced like a neuron.
    if (&plan == &plans.back() && plan.neurons > 1) {
      balance_classes(layer, batch);
      break;
    }
    Batch next{layer.grid_on(batch.grid), batch.samples};
    for (Neuron& neuron : layer.neurons) {
      throw_if_stopped();
      const std::vector<std::int32_t> sums = sums_of(layer, neuron, batch);
      neuron.bias = halving_bias(sums);
      append_signs(sums, neuron.bias, next);
    }
    batch = std::move(next);
  }
  return network;
}

}  // namespace bnn::synthetic
