// The integer form of a graph: sums with small integer weights, and steps on those sums.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/base/fingerprint.hpp"
#include "lib/base/types.hpp"
#include "lib/graph/scalar.hpp"

namespace bnn {

// An integer signal. The inputs come first, then each layer's neurons in order.
using Unit = std::int32_t;
inline constexpr Unit kPadding = -1;  // a cell that adds nothing to a sum and never wins a pool

inline constexpr int kLargestWeight = 4095;
inline constexpr std::int64_t kLargestUnitValue = 1 << 20;  // of any unit that feeds a sum

struct Weights {
  int rows = 0;
  int columns = 0;
  std::vector<std::int16_t> values;  // row-major

  std::span<const std::int16_t> row(int index) const {
    return {values.data() + static_cast<std::size_t>(index) * columns,
            static_cast<std::size_t>(columns)};
  }
};

// The neuron's value changes by `rise` once its sum reaches `from`. At a knife edge, rounding
// decides for the sums in [may_from, must_from); elsewhere all three are equal. `from` is the
// interpreter's reading, except at the edges that KnifeEdges::None keeps: there the float sum is no
// function of the integer sum (a weight of 3 * 0.1f is not three of 0.1f), and either reading may
// be right.
struct Step {
  std::int64_t from = 0;
  std::int32_t rise = 0;
  std::int64_t may_from = 0;
  std::int64_t must_from = 0;

  bool is_knife_edge() const { return may_from != must_from; }
};

struct Activation {
  std::int32_t base = 0;    // the value below every step
  std::vector<Step> steps;  // ascending in `from`
  Fingerprint spelling;     // of the float arithmetic behind it
};

struct Neuron {
  std::int32_t patch = 0;
  std::int32_t row = 0;         // Sum layers
  std::int32_t activation = 0;  // Threshold and Sum layers; in the head, an index into scores
};

struct Layer {
  enum class Kind {
    Threshold,  // an activation of one input; fan_in is 1
    Sum,        // an activation of the patch's weighted sum
    Maximum,    // the largest unit of the patch
    Minimum,
  };

  Kind kind = Kind::Sum;
  std::string name;  // of the ONNX node
  Unit first_unit = 0;
  int fan_in = 0;
  std::vector<Unit> patches;  // fan_in earlier units each; a dense layer has one patch
  std::shared_ptr<const Weights> weights;
  std::vector<Neuron> neurons;  // those of one patch stand together
  std::vector<Activation> activations;

  std::span<const Unit> patch(int index) const {
    return {patches.data() + static_cast<std::size_t>(index) * fan_in,
            static_cast<std::size_t>(fan_in)};
  }
};

// A logit as a function of its integer sum: entry i is for lowest_sum + i * stride, and every
// reachable sum has an entry. The tables never fall.
struct Score {
  std::int64_t lowest_sum = 0;
  std::int64_t stride = 1;
  std::vector<float> exact;
  std::vector<float> least, most;  // what rounding may make of it; empty where it cannot matter
  Fingerprint spelling;

  Range possible(std::int64_t entry) const {
    return least.empty() ? Range{exact[entry], exact[entry]} : Range{least[entry], most[entry]};
  }
  // The entries that cover these sums.
  Interval entries(Interval sums) const {
    const Interval all{0, std::ssize(exact) - 1};
    return {all.nearest((sums.low - lowest_sum) / stride),
            all.nearest((sums.high - lowest_sum + stride - 1) / stride)};
  }
};

struct Network {
  int input_count = 0;
  int unit_count = 0;
  std::vector<Layer> layers;
  Layer head;  // a Sum layer whose neuron i is logit i, in any order of patches; it has no units
  std::vector<Score> scores;
};

// Such as "neuron 3 of 'fc1'".
std::string neuron_name(const Layer& layer, int neuron);

// Such as "outputs 1 and 2 of 'fc2'".
std::string outputs_name(const Layer& head, int first, std::optional<int> second);

// The value of every unit, with each step taken at its `from`.
std::vector<std::int64_t> evaluate_units(const Network& network, const Point& input);
std::vector<float> evaluate_logits(const Network& network, const Point& input);

}  // namespace bnn
