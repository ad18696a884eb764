// Turns the elements that a sum reads into units. All of them share one scale of levels. What
// follows a pool is moved in front of it: g(max x) is max g(x) where g rises, and min g(x) where
// it falls, so only stepped values are ever pooled.
#include <numeric>

#include "lib/base/error.hpp"
#include "lib/network/stair_finder.hpp"

namespace bnn {
namespace {

constexpr int kMostUnits = 1 << 26;
constexpr int kMostInputLevels = 4096;  // of an input that needs a Threshold neuron

Signal signal_of(const Stairs& stairs, const LevelScale& scale,
                 std::span<const std::int64_t> values) {
  const Spread spread = spread_of(stairs.levels);
  const auto [low, high] = std::minmax_element(values.begin(), values.end());
  Signal signal{.reach = {*low, *high},
                .offset = scale.offset,
                .magnitude = spread.largest + stairs.noise,
                .grain = stairs.noise == 0 ? spread.grain : 0};
  for (std::size_t i = 0; i < values.size(); ++i) {
    signal.stride = std::gcd(signal.stride, values[i] - *low);
    signal.noise = std::max(signal.noise, scale.miss(stairs.levels[i], values[i]) + stairs.noise);
  }
  return signal;
}

Signal with_floats_between(Signal signal, const Stairs& stairs) {
  signal.noise += stairs.between;
  if (stairs.between > 0) signal.grain = 0;
  return signal;
}

Signal either(const Signal& a, const Signal& b) {
  return {{std::min(a.reach.low, b.reach.low), std::max(a.reach.high, b.reach.high)},
          std::gcd(std::gcd(a.stride, b.stride), a.reach.low - b.reach.low),
          a.offset,
          std::max(a.noise, b.noise),
          std::max(a.magnitude, b.magnitude),
          std::min(a.grain, b.grain)};
}

class UnitMaker {
 public:
  explicit UnitMaker(Lowering& lowering) : lowering_(lowering), finder_(lowering) {}

  UnitSet run(std::span<const Element> elements) && {
    for (const Element& element : elements) {
      if (!lowering_.functions.is_constant(element.function)) wanted_.number(element);
    }
    for (int number = 0; number < wanted_.size(); ++number) plans_.push_back(plan(wanted_[number]));
    if (!feed_inputs_directly()) add_layers();
    std::vector<int> reaches(feed_.signals.size());
    for (int kind = 0; kind < reaches.size(); ++kind) {
      reaches[kind] =
          lowering_.reaches.number({feed_.signals[kind].reach, feed_.signals[kind].stride});
    }
    lowering_.reach_of_unit.resize(lowering_.network.unit_count);
    for (const Plan& made : plans_) {
      feed_.units.push_back(made.unit);
      feed_.kinds.push_back(made.signal);
      lowering_.reach_of_unit[made.unit] = reaches[made.signal];
    }
    return {std::move(wanted_), std::move(feed_)};
  }

 private:
  struct Plan {
    Layer::Kind kind = Layer::Kind::Threshold;
    int patch = 0;
    int row = 0;
    int stairs = 0;        // Threshold and Sum
    int first_member = 0;  // pools: in members_
    Unit unit = 0;
    int signal = 0;
  };

  Plan plan(Element element) {
    const Preactivation& preactivation = lowering_.preactivations[element.preactivation];
    if (preactivation.pool != nullptr) return plan_pool(preactivation, element);
    const int stairs = finder_.find(element);
    if (!preactivation.sum) return {Layer::Kind::Threshold, element.index, 0, stairs};
    const auto [patch, row, scale] = preactivation.sum->results[element.index];
    return {Layer::Kind::Sum, patch, row, stairs};
  }

  Plan plan_pool(const Preactivation& preactivation, const Element& element) {
    Functions& functions = lowering_.functions;
    const Functions::Trend trend = functions.trend(element.function);
    if (trend.rises && trend.falls) {
      fail("what follows {} both rises and falls; pool after the activation instead",
           preactivation.origin.label());
    }
    const Plan pool{.kind = trend.falls ? Layer::Kind::Minimum : Layer::Kind::Maximum,
                    .patch = element.index,
                    .first_member = static_cast<int>(members_.size())};
    for (const int cell : preactivation.pool->at(element.index)) {
      if (cell == kNoCell || preactivation.pooled[cell].function == minus_infinity_) {
        members_.push_back(-1);
        continue;
      }
      Element member = preactivation.pooled[cell];
      member.function = composed_.get({element.function, member.function}, [&] {
        return functions.compose(element.function, member.function);
      });
      members_.push_back(wanted_.number(member));
    }
    if (*std::max_element(members_.begin() + pool.first_member, members_.end()) < 0) {
      fail("a window of {} lies wholly in the padding", preactivation.origin.label());
    }
    if (members_.size() > kMostUnits)
      fail("it pools over {} cells, which is the limit", kMostUnits);
    return pool;
  }

  // The input itself can be the unit when its levels lie on a line, one for each of its values.
  // A step on a bit is left to a Threshold neuron, as on any other input.
  bool feed_inputs_directly() {
    for (int number = 0; number < wanted_.size(); ++number) {
      if (wanted_[number].preactivation != kRawInputs) return false;
      const Stairs& stairs = finder_.all()[plans_[number].stairs];
      if (stairs.reach.size() <= 2 && lowering_.functions.has_step(wanted_[number].function)) {
        return false;
      }
    }
    const std::optional<std::vector<Signal>> signals = straight_signals();
    if (!signals) return false;
    for (Plan& input : plans_) {
      input.unit = input.patch;
      input.signal = feed_.signals.number((*signals)[input.stairs]);
    }
    return true;
  }

  std::optional<std::vector<Signal>> straight_signals() {
    std::int64_t widest = 1;
    for (const Stairs& stairs : finder_.all()) {
      const std::int64_t size = stairs.reach.size();
      if (stairs.treads.size() != size || stairs.levels.size() != size || stairs.has_knife_edge() ||
          std::max(-stairs.reach.low, stairs.reach.high) > kLargestUnitValue) {
        return std::nullopt;
      }
      if (size <= widest) continue;
      widest = size;
      feed_.quantum = (double{stairs.treads.back().exact} - stairs.treads[0].exact) / (size - 1);
    }
    std::vector<Signal> signals;
    std::vector<std::int64_t> values;
    double miss = 0, magnitude = 0;
    for (const Stairs& stairs : finder_.all()) {
      values.resize(stairs.levels.size());
      std::iota(values.begin(), values.end(), stairs.reach.low);
      if (feed_.quantum < 0) std::reverse(values.begin(), values.end());
      const LevelScale scale{stairs.treads[0].exact - feed_.quantum * stairs.reach.low,
                             feed_.quantum};
      const Signal signal = signal_of(stairs, scale, values);
      signals.push_back(with_floats_between(signal, stairs));
      miss = std::max(miss, signal.noise - stairs.noise);
      magnitude = std::max(magnitude, signal.magnitude);
    }
    return miss <= 0x1p-20 * magnitude ? std::optional(signals) : std::nullopt;
  }

  void fit_stairs() {
    std::vector<float> levels;
    double noise = 0;
    for (const Stairs& stairs : finder_.all()) {
      if (stairs.treads.size() > kMostInputLevels) {
        fail("it reads unevenly spaced inputs with over {} values each; narrow their range",
             kMostInputLevels);
      }
      levels.insert(levels.end(), stairs.levels.begin(), stairs.levels.end());
      noise = std::max(noise, stairs.noise);
    }
    std::sort(levels.begin(), levels.end());
    levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
    if (noise > 0x1p-8 * spread_of(levels).largest) {
      fail(
          "it reads a step that rounding blurs, in x + (step - x) or in a batch norm after it; "
          "export the step alone");
    }
    const LevelScale scale = fit_levels(levels);
    feed_.quantum = scale.quantum;
    std::vector<std::int64_t> values;
    for (const Stairs& stairs : finder_.all()) {
      values.clear();
      for (const float level : stairs.levels) values.push_back(scale.integer(level));
      lowering_.network.has_residue |=
          stairs.has_residue || std::ranges::adjacent_find(values) != values.end();
      activations_.push_back(to_activation(stairs, values));
      stair_signals_.push_back(
          feed_.signals.number(with_floats_between(signal_of(stairs, scale, values), stairs)));
    }
  }

  // A pool's members come from earlier preactivations, so this order puts them first.
  void add_layers() {
    fit_stairs();
    if (wanted_.size() > kMostUnits - lowering_.network.unit_count) {
      fail("the network has over {} neurons, which is the limit", kMostUnits);
    }
    std::vector<std::array<int, 5>> order(wanted_.size());
    for (int number = 0; number < order.size(); ++number) {
      const Plan& neuron = plans_[number];
      order[number] = {wanted_[number].preactivation, static_cast<int>(neuron.kind), neuron.patch,
                       neuron.row, number};
    }
    if (!std::is_sorted(order.begin(), order.end())) std::sort(order.begin(), order.end());
    for (std::size_t i = 0; i < order.size(); ++i) {
      Plan& neuron = plans_[order[i].back()];
      if (i == 0 || order[i][0] != order[i - 1][0] || order[i][1] != order[i - 1][1]) {
        start_layer(lowering_.preactivations[order[i][0]], neuron.kind);
      }
      neuron.unit = lowering_.network.unit_count++;
      Layer& layer = lowering_.network.layers.back();
      const bool steps = layer.kind == Layer::Kind::Threshold || layer.kind == Layer::Kind::Sum;
      steps ? add_stepped_neuron(layer, neuron) : add_pool_neuron(layer, neuron);
    }
  }

  void start_layer(const Preactivation& preactivation, Layer::Kind kind) {
    Layer layer = preactivation.sum
                      ? preactivation.sum->layer
                      : Layer{.fan_in = preactivation.pool ? preactivation.pool->fan_in : 1};
    layer.kind = kind;
    layer.name = preactivation.origin.name;
    layer.first_unit = lowering_.network.unit_count;
    lowering_.network.layers.push_back(std::move(layer));
    in_layer_ = {};
  }

  void add_stepped_neuron(Layer& layer, Plan& neuron) {
    const int activation = in_layer_.number(neuron.stairs);
    if (activation == layer.activations.size()) {
      layer.activations.push_back(std::move(activations_[neuron.stairs]));
    }
    neuron.signal = stair_signals_[neuron.stairs];
    if (layer.kind == Layer::Kind::Threshold) {
      layer.patches.push_back(std::exchange(neuron.patch, layer.patches.size()));
    }
    layer.neurons.push_back({neuron.patch, neuron.row, activation});
  }

  void add_pool_neuron(Layer& layer, Plan& neuron) {
    layer.neurons.push_back({static_cast<std::int32_t>(layer.neurons.size())});
    neuron.signal = -1;
    for (const int member : std::span(members_).subspan(neuron.first_member, layer.fan_in)) {
      layer.patches.push_back(member < 0 ? kPadding : plans_[member].unit);
      if (member < 0 || plans_[member].signal == neuron.signal) continue;
      const int next = plans_[member].signal;
      auto& signals = feed_.signals;
      neuron.signal =
          neuron.signal < 0 ? next : signals.number(either(signals[neuron.signal], signals[next]));
    }
  }

  Lowering& lowering_;
  const FunctionId minus_infinity_ = lowering_.functions.constant(-kInfinity);
  StairFinder finder_;
  Numbering<Element> wanted_;
  std::vector<Plan> plans_;  // by number in wanted_
  std::vector<int> members_;
  Memo<std::array<FunctionId, 2>, FunctionId> composed_;
  std::vector<Activation> activations_;  // by stairs
  std::vector<int> stair_signals_;
  Numbering<int> in_layer_;  // the stairs of the layer being made
  Feed feed_;
};

Signal constant_signal(float value) {
  if (std::isinf(value)) fail("it sums an infinite constant");
  const Spread spread = spread_of({&value, 1});
  return {.offset = value, .magnitude = spread.largest, .grain = spread.grain};
}

// Nothing if the set lacks an element.
std::optional<Feed> feed_from(const UnitSet& set, const Functions& functions,
                              std::span<const Element> elements) {
  Feed feed{.quantum = set.feed.quantum, .signals = set.feed.signals};
  for (const Element& element : elements) {
    if (functions.is_constant(element.function)) {
      feed.units.push_back(kPadding);
      feed.kinds.push_back(feed.signals.number(constant_signal(functions.value(element.function))));
      continue;
    }
    const int number = set.elements.number_if_known(element);
    if (number < 0) return std::nullopt;
    feed.units.push_back(set.feed.units[number]);
    feed.kinds.push_back(set.feed.kinds[number]);
  }
  return feed;
}

}  // namespace

Feed add_units(Lowering& lowering, std::span<const Element> elements) {
  const Functions& functions = lowering.functions;
  const auto first = std::ranges::find_if(
      elements, [&](const Element& element) { return !functions.is_constant(element.function); });
  if (first == elements.end()) return feed_from({}, functions, elements).value();
  // A shortcut reads the same neurons as the layer that it passes.
  std::shared_ptr<const UnitSet>& set = lowering.preactivations[first->preactivation].units;
  if (std::optional<Feed> feed = set ? feed_from(*set, functions, elements) : std::nullopt)
    return std::move(*feed);
  set = std::make_shared<const UnitSet>(UnitMaker(lowering).run(elements));
  return feed_from(*set, functions, elements).value();
}

}  // namespace bnn
