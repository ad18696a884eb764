// Each term is affine in a unit or in an inner sum, so the whole has one real weight for each unit
// below it, which is then rounded to an integer.
#include "lib/network/nested_sum.hpp"

#include <numeric>

#include "lib/base/control.hpp"
#include "lib/base/error.hpp"
#include "lib/network/nested_patches.hpp"

namespace bnn {
namespace {

constexpr std::int64_t kMostRoundings = 1 << 23;

template <typename Integer>
Fingerprint spelling_of(std::span<const Integer> integers) {
  Fingerprint spelling;
  for (const Integer integer : integers) spelling.add(integer);
  return spelling;
}

// A neuron before its weights are rounded.
struct RealNeuron {
  std::vector<double> weights, sizes;
  SumScale scale;

  RealRow row() const {
    const SumTerms& terms = scale.terms;
    const bool is_exact = sums_exactly(terms.magnitude, terms.grain);
    return {weights, sizes, is_exact ? 0 : kRoundoff * terms.count * terms.magnitude / 2};
  }
};

class NestedSum {
 public:
  NestedSum(Lowering& lowering, const SumInstruction& sum, std::span<const float> weights,
            Nesting nesting)
      : lowering_(lowering), sum_(sum), weights_(weights), nesting_(nesting) {}

  IntegerSum run(std::span<const Element> operand) && {
    patches_ = nested_patches(lowering_, sum_, operand, result_.layer);
    if (nesting_ == Nesting::Scores) choose_common_scale();
    Memo<std::array<int, 2>, IntegerSum::Result> known;
    result_.results.resize(static_cast<std::size_t>(sum_.patches_per_group()) * sum_.rows);
    for (int element = 0; element < result_.results.size(); ++element) {
      const SumInstruction::Position at = sum_.position(element);
      const int recipe = patches_.recipe_of_patch[at.patch];
      result_.results[element] =
          known.get({recipe, at.row}, [&] { return make_neuron(recipe, at.row); });
      result_.results[element].patch = patches_.group_of_patch[at.patch];
    }
    result_.layer.weights = std::move(rows_).finish(result_.layer.fan_in);
    result_.layer.sums_sums = true;
    return std::move(result_);
  }

 private:
  // The integers of an inner row, which may cancel in the whole.
  Fingerprint inner_spelling(const InnerTerm& term) {
    return inner_spellings_.get({term.preactivation, term.row}, [&] {
      return spelling_of(inner_layer(lowering_, term.preactivation).weights->row(term.row).digits);
    });
  }

  void add_weights(const InnerTerm& term, double factor, const std::vector<int>& layout,
                   RealNeuron& neuron) {
    if (term.preactivation == kRawInputs) {
      if (term.place != kPadding) neuron.weights[term.place] += factor;
      return;
    }
    const WideRow row = inner_layer(lowering_, term.preactivation).weights->row(term.row);
    for (int i = 0; i < row.columns; ++i)
      neuron.weights[layout[term.place + i]] += factor * static_cast<double>(row[i]);
    neuron.scale.spelling.add(inner_spelling(term));
  }

  RealNeuron real_neuron(const Recipe& recipe, int row) {
    throw_if_stopped();
    const std::vector<int>& reaches = patches_.lists[recipe.reaches];
    RealNeuron neuron{std::vector<double>(reaches.size()), std::vector<double>(reaches.size())};
    for (std::size_t i = 0; i < reaches.size(); ++i) {
      const Interval reach = lowering_.reaches[reaches[i]].reach;
      neuron.sizes[i] = static_cast<double>(std::max<std::int64_t>({-reach.low, reach.high, 1}));
    }
    SumScale& scale = neuron.scale;
    scale.spelling = layout_spellings_.get(
        recipe.layout, [&] { return spelling_of<int>(patches_.lists[recipe.layout]); });
    std::int64_t additions = 1, inner_roundings = 0;
    for (std::size_t i = 0; i < recipe.terms.size(); ++i) {
      const InnerTerm& term = recipe.terms[i];
      const double weight = weights_[row * recipe.terms.size() + i];
      const Affine& line = patches_.lines[term.line];
      scale.spelling.add(weight).add(line.spelling).add(term.place);
      if (weight == 0) continue;
      add_weights(term, weight * line.slope, patches_.lists[recipe.layout], neuron);
      scale.offset.add_product(weight, line.offset);
      scale.error += std::fabs(weight) * line.error;
      if (line.terms.magnitude == 0) continue;
      scale.terms.magnitude += std::fabs(weight) * line.terms.magnitude;
      scale.terms.grain = std::min(scale.terms.grain, grain_of(weight) * line.terms.grain);
      additions += 1 + (nesting_ == Nesting::Shortcut ? line.terms.count : 0);
      if (nesting_ != Nesting::Shortcut)
        inner_roundings = std::max<std::int64_t>(inner_roundings, line.terms.count);
    }
    if (additions + inner_roundings > kMostRoundings)
      fail("its sums of sums round over {} times, which is the limit", kMostRoundings);
    scale.terms.count = static_cast<std::int32_t>(additions + inner_roundings);
    scale.terms.is_nested = 1;
    check_size(scale.terms.magnitude, 0);
    return neuron;
  }

  // Quantized scores keep their small integers if they have one scale.
  void choose_common_scale() {
    constexpr double kAlike = 0x1p-20;
    std::optional<double> coarse;
    bool is_coarse = true;
    double fine = kInfinity, largest = 0;
    for (int recipe = 0; recipe < patches_.recipes.size(); ++recipe) {
      const RealNeuron neuron = real_neuron(patches_.recipes[recipe], 0);
      const double own_fine = fixed_point_scale(neuron.row());
      if (std::isinf(own_fine)) continue;
      fine = std::min(fine, own_fine);
      for (const double weight : neuron.weights) largest = std::max(largest, std::fabs(weight));
      const std::optional<double> own = is_coarse ? coarse_scale(neuron.row()) : std::nullopt;
      if (!coarse) coarse = own;
      is_coarse = own && std::fabs(*own - *coarse) <= kAlike * *coarse;
    }
    common_scale_ = is_coarse ? coarse.value_or(1) : std::max(fine, finest_scale(largest));
  }

  struct RoundedRow {
    int row = 0;
    double scale = 1;
  };

  RoundedRow round_row(const RealNeuron& neuron) {
    std::optional<double> scale = common_scale_ ? common_scale_ : coarse_scale(neuron.row());
    if (!scale) scale = fixed_point_scale(neuron.row());
    if (std::isinf(*scale)) scale = 1;
    check_nested_entries((rows_.size() + std::int64_t{1}) * result_.layer.fan_in);
    std::vector<std::int64_t> integers(neuron.weights.size());
    for (std::size_t i = 0; i < integers.size(); ++i) {
      check_size(0, std::fabs(neuron.weights[i] / *scale));
      integers[i] = std::llrint(neuron.weights[i] / *scale);
    }
    return {rows_.add(integers), *scale};
  }

  IntegerSum::Result make_neuron(int number, int row) {
    const Recipe& recipe = patches_.recipes[number];
    const RealNeuron neuron = real_neuron(recipe, row);
    const RoundedRow rounded = rounded_rows_.get({patches_.outline_of_recipe[number], row},
                                                 [&] { return round_row(neuron); });
    SumScale scale = neuron.scale;
    scale.step = rounded.scale;
    scale.stride = 0;
    const WideRow integers = rows_.row(rounded.row);
    const std::vector<int>& reaches = patches_.lists[recipe.reaches];
    double gross = 0, miss = 0;
    for (int i = 0; i < integers.columns; ++i) {
      const auto& [reach, stride] = lowering_.reaches[reaches[i]];
      const std::int64_t weight = integers[i];
      const auto size = static_cast<double>(std::max(-reach.low, reach.high));
      gross += static_cast<double>(std::abs(weight)) * size;
      if (gross >= 0x1p52) break;
      miss += std::fabs(static_cast<double>(weight) * scale.step - neuron.weights[i]) * size;
      scale.reach.low += weight * (weight > 0 ? reach.low : reach.high);
      scale.reach.high += weight * (weight > 0 ? reach.high : reach.low);
      const std::int64_t change = std::abs(weight) * stride;
      const bool divides =
          scale.stride == 1 || (scale.stride == 2 && change % 2 == 0) || change == scale.stride;
      if (!divides) scale.stride = std::gcd(scale.stride, change);
    }
    check_size(0, gross);
    scale.stride = std::max<std::int64_t>(scale.stride, 1);
    // The second term is for our own rounding in double, which a short scale does not have.
    if (miss > 0 || grain_of(scale.step) == 0)
      scale.error += miss * (1 + 0x1p-20) + 0x1p-50 * gross * scale.step;
    return {.row = rounded.row, .scale = result_.scales.number(scale)};
  }

  Lowering& lowering_;
  const SumInstruction& sum_;
  std::span<const float> weights_;
  Nesting nesting_;

  NestedPatches patches_;
  Memo<std::array<int, 2>, Fingerprint> inner_spellings_;
  Memo<int, Fingerprint> layout_spellings_;
  Memo<std::array<int, 2>, RoundedRow> rounded_rows_;
  std::optional<double> common_scale_;
  WeightRows rows_;
  IntegerSum result_;
};

}  // namespace

IntegerSum sum_of_sums(Lowering& lowering, const SumInstruction& sum,
                       std::span<const float> weights, std::span<const Element> operand,
                       Nesting nesting) {
  return NestedSum(lowering, sum, weights, nesting).run(operand);
}

}  // namespace bnn
