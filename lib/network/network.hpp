// The integer form of a graph: sums with integer weights, and steps on those sums.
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
#include "lib/network/weights.hpp"

namespace bnn {

// An integer signal. The inputs come first, then each layer's neurons in order.
using Unit = std::int32_t;
inline constexpr Unit kPadding = -1;  // a cell that adds nothing to a sum and never wins a pool

inline constexpr std::int64_t kLargestUnitValue = 1 << 20;  // of any unit that feeds a sum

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
  bool overlaps(const Step& before) const { return before.must_from > may_from; }
  // Where this one is taken and that one is not, the opposite is possible too and gives the same.
  bool can_swap_with(const Step& before) const {
    return rise == before.rise && before.may_from <= may_from && before.must_from <= must_from;
  }
  bool operator==(const Step&) const = default;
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

// A row of binary weights that may change sign. Flipping the weight w on the unit u adds
// -w * (2 * u + pivot) to the sum, which the neuron's steps or score allow for.
struct FlipRow {
  std::int32_t first = -1;  // the number of its first weight; negative if it is not binary
  std::int32_t pivot = 0;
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
  std::shared_ptr<const WideWeights> weights;
  std::vector<Neuron> neurons;  // those of one patch stand together
  std::vector<Activation> activations;
  bool has_real_weights = false;  // its integers are their fixed-point form
  bool sums_sums = false;         // it stands for several nodes, such as a layer and its shortcut

  std::vector<FlipRow> flip_rows;  // by row; empty where no weight may flip

  std::span<const Unit> patch(int index) const {
    return {patches.data() + static_cast<std::size_t>(index) * fan_in,
            static_cast<std::size_t>(fan_in)};
  }
};

// A logit as a function of its integer sum: entry i is for lowest_sum + i * stride, and every
// reachable sum has an entry. It never falls.
struct Score {
  // In every reading the logit is offset + slope * sum, within the error. The lines of one network
  // have one slope.
  struct Line {
    double slope = 1, offset = 0, error = 0;
    std::int64_t size = 1;
  };

  std::int64_t lowest_sum = 0;
  std::int64_t stride = 1;
  std::vector<float> exact;
  std::vector<float> least, most;  // what rounding may make of it; empty where it cannot matter
  Fingerprint spelling;
  std::optional<Line> line;  // in place of the tables, where those would be long

  std::int64_t size() const { return line ? line->size : std::ssize(exact); }
  std::int64_t sum_at(std::int64_t entry) const { return lowest_sum + entry * stride; }
  bool is_exact() const { return line ? line->error == 0 : least.empty(); }
  float value(std::int64_t entry) const {
    return line ? static_cast<float>(on_line(entry)) : exact[entry];
  }
  double on_line(std::int64_t entry) const {
    return line->offset + line->slope * static_cast<double>(sum_at(entry));
  }
  Range possible(std::int64_t entry) const {
    if (line)
      return {static_cast<float>(on_line(entry) - line->error),
              static_cast<float>(on_line(entry) + line->error)};
    return least.empty() ? Range{exact[entry], exact[entry]} : Range{least[entry], most[entry]};
  }
  // The entries that cover these sums.
  Interval entries(Interval sums) const {
    const Interval all{0, size() - 1};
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
  // Equal units can stand for floats that differ in their last bits, as after x + (step - x). Equal
  // neurons then round alike only on the same input.
  bool has_residue = false;
};

// Such as "neuron 3 of 'fc1'".
std::string neuron_name(const Layer& layer, int neuron);

// Such as "outputs 1 and 2 of 'fc2'".
std::string outputs_name(const Layer& head, int first, std::optional<int> second);

// The value of every unit, with each step taken at its `from`.
std::vector<std::int64_t> evaluate_units(const Network& network, const Point& input);
std::vector<float> evaluate_logits(const Network& network, const Point& input);

}  // namespace bnn
