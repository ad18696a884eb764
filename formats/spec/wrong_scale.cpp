#include "formats/spec/wrong_scale.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "lib/base/error.hpp"
#include "lib/graph/program.hpp"

namespace bnn {

namespace {

using Misfit = std::optional<WrongScale::Kind>;
using enum WrongScale::Kind;

// The usual mistake is a factor of 255, so each measure is cut halfway, at its square root.
constexpr double kHalfway = 16;
// In a trained layer a threshold is near the mean sum, which for weights w is about this share of
// |w| times the largest input.
constexpr double kUsualThreshold = 0.2;
// A range that ends lower is one of bits or levels, not of pixels.
constexpr InputValue kLeastPixelRange = 63;
// Values of 0..1 stay below this when they are standardized.
constexpr InputValue kLargestStandardized = 3;
constexpr std::size_t kSampledNeurons = 64;

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

// The input values at which a step of the first layer changes, within the range.
std::vector<std::int64_t> input_thresholds(const Model& model) {
  std::vector<std::int64_t> thresholds;
  for (const Layer& layer : model.network.layers) {
    if (layer.kind != Layer::Kind::Threshold) continue;
    for (const Neuron& neuron : layer.neurons) {
      const Unit unit = layer.patch(neuron.patch).front();
      if (unit == kPadding || unit >= model.network.input_count) continue;
      const Interval range = model.domain.ranges[unit];
      for (const Step& step : layer.activations[neuron.activation].steps) {
        if (step.must_from > range.low && step.may_from <= range.high) {
          thresholds.push_back(step.from);
        }
      }
    }
  }
  return thresholds;
}

bool reads_inputs_directly(const Network& network) {
  const auto reads_input = [&](const Layer& layer) {
    return layer.kind != Layer::Kind::Threshold &&
           std::any_of(layer.patches.begin(), layer.patches.end(),
                       [&](Unit unit) { return unit != kPadding && unit < network.input_count; });
  };
  return reads_input(network.head) ||
         std::any_of(network.layers.begin(), network.layers.end(), reads_input);
}

// Runs only the instructions up to the one that gives this tensor.
std::vector<float> tensor_values(const Program& program, TensorId tensor,
                                 std::vector<float> input) {
  std::vector<std::vector<float>> values(program.tensors.size());
  values[kInputTensor] = std::move(input);
  for (auto next = program.instructions.begin(); values[tensor].empty(); ++next) {
    std::vector<std::span<const float>> operands;
    for (const TensorRead& operand : next->operands) {
      const Tensor& source = program.tensors[operand.tensor];
      operands.emplace_back(source.is_constant ? source.values : values[operand.tensor]);
    }
    values[next->output] = execute(*next, operands, program.tensors[next->output].size);
  }
  return std::move(values[tensor]);
}

std::span<const Instruction> from_first_sum(const Program& program) {
  return {std::find_if(program.instructions.begin(), program.instructions.end(),
                       [](const Instruction& instruction) {
                         return std::holds_alternative<SumInstruction>(instruction.action);
                       }),
          program.instructions.end()};
}

// The domain without the scaling that shrinks its values, if it has one. A large `std` beside a
// `divide` was measured on undivided values, and stays.
std::optional<InputDomain> enlarged(InputDomain domain) {
  if (domain.ranges.front().high < kLeastPixelRange) return std::nullopt;
  const float divide = domain.divide.front(), deviation = domain.deviation.front();
  if (std::max(divide, deviation) < kHalfway) return std::nullopt;
  if (divide == 1 || deviation <= 1) {
    return integer_domain(static_cast<int>(domain.ranges.size()), domain.ranges.front());
  }
  domain.divide.assign(domain.divide.size(), 1);
  return domain;
}

// The domain divided down to 0..1, if it is one of undivided pixels.
std::optional<InputDomain> shrunk(InputDomain domain) {
  const auto [low, high] = domain.ranges.front();
  if (low != 0 || high < kLeastPixelRange || domain.divide.front() != 1) return std::nullopt;
  domain.divide.assign(domain.divide.size(), static_cast<float>(high));
  return domain;
}

// Whether the inputs' steps lie mostly where only the larger domain reaches. The integer network
// has lost those, so the graph is asked. A quantizer without bounds has steps everywhere.
bool has_steps_out_of_reach(const Model& model, const InputDomain& larger) {
  const Program& program = *model.graph.program;
  const std::span<const Instruction> rest = from_first_sum(program);
  if (rest.empty()) return false;
  const auto change = [&](const InputDomain& domain, InputValue from, InputValue to) {
    const auto signal = [&](InputValue value) {
      return tensor_values(program, rest.front().operands.front().tensor,
                           domain.to_floats(Point(model.graph.input_count, value)));
    };
    const std::vector<float> before = signal(from), after = signal(to);
    double total = 0;
    for (std::size_t i = 0; i < before.size(); ++i) total += std::abs(after[i] - before[i]);
    return total;
  };
  const auto [low, high] = model.domain.ranges.front();
  const auto halfway = static_cast<InputValue>(kHalfway);
  const double out_of_reach = change(larger, high / halfway, high);
  return out_of_reach > 0 && out_of_reach > change(model.domain, low, high) &&
         out_of_reach > change(larger, high, high * halfway);
}

// A unit's value where the graph sees 0, and how far it gets from there.
struct UnitSwing {
  double zero = 0, size = 0;
};

// Of the inputs and their quantized forms: the units before the first layer of another kind.
std::vector<UnitSwing> input_swings(const Model& model) {
  std::vector<UnitSwing> swings;
  for (int input = 0; input < model.network.input_count; ++input) {
    const double zero = model.domain.mean[input] * model.domain.divide[input];
    const auto [low, high] = model.domain.ranges[input];
    swings.push_back({zero, std::max(std::abs(low - zero), std::abs(high - zero))});
  }
  for (const Layer& layer : model.network.layers) {
    if (layer.kind != Layer::Kind::Threshold) break;
    for (const Neuron& neuron : layer.neurons) {
      const Unit unit = layer.patch(neuron.patch).front();
      const Activation& activation = layer.activations[neuron.activation];
      UnitSwing swing{static_cast<double>(activation.base)};
      for (const Step& step : activation.steps) {
        if (unit != kPadding && step.from <= swings[unit].zero) swing.zero += step.rise;
        swing.size += std::abs(step.rise);
      }
      swings.push_back(swing);
    }
  }
  return swings;
}

struct SumThresholds {
  double usual = 0;  // the median, in the unit of kUsualThreshold; infinite out of reach
  bool all_zero = true;
};

// Empty unless the first sums read pixels: many levels, and about as many for each input. Binarized
// inputs have lost their scale, and features in their own units have no common one.
std::optional<SumThresholds> first_sum_thresholds(const Model& model) {
  const std::vector<Layer>& layers = model.network.layers;
  const auto layer = std::find_if(layers.begin(), layers.end(), [](const Layer& each) {
    return each.kind != Layer::Kind::Threshold;
  });
  if (layer == layers.end() || layer->kind != Layer::Kind::Sum) return std::nullopt;
  const std::vector<UnitSwing> swings = input_swings(model);
  double largest = 0;
  for (const Unit unit : layer->patch(0)) {
    if (unit != kPadding) largest = std::max(largest, swings[unit].size);
  }
  SumThresholds result;
  std::vector<double> shares;
  const std::size_t count = layer->neurons.size(), samples = std::min(count, kSampledNeurons);
  for (std::size_t sample = 0; sample < samples; ++sample) {
    // The second term takes each sample of a convolution from another channel.
    const Neuron& neuron = layer->neurons[sample * count / samples + sample % (count / samples)];
    const auto patch = layer->patch(neuron.patch);
    const auto weights = layer->weights->row(neuron.row);
    double zero = 0, square = 0;
    for (std::size_t i = 0; i < patch.size(); ++i) {
      if (patch[i] == kPadding) continue;
      const UnitSwing swing = swings[patch[i]];
      if (swing.size < kHalfway || swing.size * kHalfway < largest) return std::nullopt;
      zero += weights[i] * swing.zero;
      square += weights[i] * swing.size * weights[i] * swing.size;
    }
    if (square == 0) continue;
    const std::vector<Step>& steps = layer->activations[neuron.activation].steps;
    const std::size_t middle = steps.size() / 2;
    const double distance = steps.empty() ? INFINITY : std::abs(steps[middle].from - zero);
    result.all_zero &= distance <= 1;
    shares.push_back(distance / std::sqrt(square));
  }
  if (shares.empty()) return std::nullopt;
  result.usual = median_of(std::move(shares));
  return result;
}

// How far two inputs of noise lie apart after the batch norm of the first sums, if there is one.
// On the scale of its statistics that is about 1.
std::optional<double> batch_norm_spread(const Model& model) {
  const Program& program = *model.graph.program;
  for (const Instruction& instruction : from_first_sum(program)) {
    const auto* map = std::get_if<MapInstruction>(&instruction.action);
    if (map != nullptr && is_step(map->op)) break;
    if (map == nullptr || map->op != Op::Shift) continue;
    std::minstd_rand random;
    const auto on_noise = [&] {
      Point noise;
      for (const Interval range : model.domain.ranges) {
        noise.push_back(range.low + static_cast<InputValue>(random() % range.size()));
      }
      return tensor_values(program, instruction.output, model.domain.to_floats(noise));
    };
    const std::vector<float> first = on_noise(), second = on_noise();
    std::vector<double> distances(first.size());
    for (std::size_t i = 0; i < first.size(); ++i) distances[i] = std::abs(first[i] - second[i]);
    return median_of(std::move(distances));
  }
  return std::nullopt;
}

Misfit misfit_of_input_steps(const Model& model, ScaleDoubts doubts) {
  if (reads_inputs_directly(model.network)) return std::nullopt;
  const std::vector<std::int64_t> thresholds = input_thresholds(model);
  if (thresholds.empty()) return Constant;
  // A few stray thresholds prove nothing.
  const auto small = std::count_if(thresholds.begin(), thresholds.end(),
                                   [](std::int64_t from) { return from <= kLargestStandardized; });
  if (doubts.too_large && 10 * small >= 9 * std::ssize(thresholds) && shrunk(model.domain)) {
    return TooLarge;
  }
  const auto larger = doubts.too_small ? enlarged(model.domain) : std::nullopt;
  if (larger && has_steps_out_of_reach(model, *larger)) return TooSmall;
  return std::nullopt;
}

Misfit misfit_of_sums(const Model& model, ScaleDoubts doubts) {
  const std::optional<SumThresholds> thresholds = first_sum_thresholds(model);
  if (!thresholds) return std::nullopt;
  if (doubts.too_small && thresholds->usual > kUsualThreshold * kHalfway) return TooSmall;
  if (!doubts.too_large || thresholds->usual >= kUsualThreshold / kHalfway) return std::nullopt;
  // Thresholds near 0 also come from centred data, and those at 0 suit any scale.
  const std::optional<double> spread = batch_norm_spread(model);
  return (spread ? *spread > kHalfway : !thresholds->all_zero) ? Misfit(TooLarge) : std::nullopt;
}

bool is_right_scale(const Graph& graph, const InputDomain& domain) try {
  const Model model = lower(graph, domain);
  return !misfit_of_input_steps(model, {}) && !misfit_of_sums(model, {});
} catch (const Error&) {
  return false;
}

}  // namespace

std::optional<WrongScale> find_wrong_scale(const Model& model, ScaleDoubts doubts) {
  const Misfit of_steps = misfit_of_input_steps(model, doubts);
  const Misfit misfit = of_steps ? of_steps : misfit_of_sums(model, doubts);
  if (!misfit) return std::nullopt;
  std::optional<InputDomain> remedy =
      misfit == TooLarge ? shrunk(model.domain) : enlarged(model.domain);
  if (remedy && is_right_scale(model.graph, *remedy)) return WrongScale{*misfit, std::move(remedy)};
  // Sums may have odd thresholds for other reasons; they count only if another scale suits them.
  if (!of_steps) return std::nullopt;
  return WrongScale{*misfit};
}

}  // namespace bnn
