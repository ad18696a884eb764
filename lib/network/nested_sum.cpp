// Each term is affine in a unit or in an inner sum, so the whole has one real weight for each unit
// below it, which is then rounded to an integer. A convolution stays one: patches that read the
// same inner patches become one patch, and those that read them alike share their rows.
#include "lib/network/nested_sum.hpp"

#include <map>
#include <numeric>

#include "lib/base/control.hpp"
#include "lib/base/error.hpp"
#include "lib/network/affine.hpp"
#include "lib/network/nested_work.hpp"

namespace bnn {
namespace {

constexpr std::int64_t kMostNestedEntries = 1 << 27;  // of the weights, and of the patches
constexpr std::int64_t kMostRoundings = 1 << 23;

// An element of the operand, or a cell of a patch.
struct InnerTerm {
  std::int32_t preactivation = kRawInputs;  // of its inner sum, if it has one
  // In the operand: the inner patch, or the unit. In a recipe: where the inner patch starts in the
  // layout, or the unit's column.
  std::int32_t place = kPadding;
  std::int32_t row = 0;
  std::int32_t line = 0;

  auto operator<=>(const InnerTerm&) const = default;
};

// All that the weights and the scale of a neuron depend on, but for its row.
struct Recipe {
  int layout = 0;   // the column of each cell of the inner patches
  int reaches = 0;  // of each column's unit
  std::vector<InnerTerm> terms;

  auto operator<=>(const Recipe&) const = default;
};

template <typename Key>
class ListNumbering {
 public:
  int number(const Key& key) {
    const auto [entry, is_new] = numbers_.try_emplace(key, size());
    if (is_new) keys_.push_back(&entry->first);
    return entry->second;
  }
  const Key& operator[](int number) const { return *keys_[number]; }
  int size() const { return static_cast<int>(keys_.size()); }

 private:
  std::map<Key, int> numbers_;
  std::vector<const Key*> keys_;
};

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
    read_operand(operand);
    make_patches();
    if (nesting_ == Nesting::Scores) choose_common_scale();
    Memo<std::array<int, 2>, IntegerSum::Result> known;
    result_.results.resize(static_cast<std::size_t>(sum_.patches_per_group()) * sum_.rows);
    for (int element = 0; element < result_.results.size(); ++element) {
      const SumInstruction::Position at = sum_.position(element);
      const int recipe = recipe_of_patch_[at.patch];
      result_.results[element] =
          known.get({recipe, at.row}, [&] { return make_neuron(recipe, at.row); });
      result_.results[element].patch = group_of_patch_[at.patch];
    }
    result_.layer.weights = std::move(rows_).finish(result_.layer.fan_in);
    result_.layer.sums_sums = true;
    return std::move(result_);
  }

 private:
  using InnerPatch = std::array<int, 2>;  // a preactivation and its patch

  const Layer& layer_of(int preactivation) const {
    return lowering_.preactivations[preactivation].sum->layer;
  }
  InnerTerm term_at(int cell) const { return cell == kNoCell ? InnerTerm{} : terms_[cell]; }

  void spend(std::int64_t work) { check_nested_work(lowering_.nested_work += work); }

  static void check_entries(std::int64_t entries) {
    if (entries > kMostNestedEntries) {
      fail(
          "written out, its sums of sums have over {} terms, which is the limit; put a step "
          "between its layers",
          kMostNestedEntries);
    }
  }

  void read_operand(std::span<const Element> operand) {
    lines_.number({});
    terms_.resize(operand.size());
    Memo<std::array<int, 3>, int> line_numbers;
    std::map<int, std::vector<int>> stepped;  // each preactivation has levels of its own
    for (int i = 0; i < operand.size(); ++i) {
      const Element& element = operand[i];
      if (!is_affine_in_sum(lowering_, element)) {
        stepped[element.preactivation].push_back(i);
        continue;
      }
      const IntegerSum::Result inner =
          lowering_.preactivations[element.preactivation].sum->results[element.index];
      const int line =
          line_numbers.get({element.preactivation, inner.scale, element.function},
                           [&] { return lines_.number(affine_in_sum(lowering_, element)); });
      terms_[i] = {element.preactivation, inner.patch, inner.row, line};
      // A float first layer is no news in every layer that its shortcut reaches.
      result_.layer.has_real_weights |= element.preactivation > kRawInputs + 1 &&
                                        layer_of(element.preactivation).has_real_weights;
    }
    for (const auto& [preactivation, indices] : stepped) read_units(operand, indices);
  }

  void read_units(std::span<const Element> operand, const std::vector<int>& indices) {
    std::vector<Element> elements(indices.size());
    for (std::size_t i = 0; i < indices.size(); ++i) elements[i] = operand[indices[i]];
    const Feed feed = add_units(lowering_, elements);
    std::vector<int> lines(feed.signals.size());
    for (int kind = 0; kind < lines.size(); ++kind)
      lines[kind] = lines_.number(affine_in_unit(feed.signals[kind], feed.quantum));
    for (std::size_t i = 0; i < indices.size(); ++i)
      terms_[indices[i]] = {.place = feed.units[i], .line = lines[feed.kinds[i]]};
  }

  void make_patches() {
    ListNumbering<std::vector<InnerPatch>> groups;
    std::vector<std::vector<int>> members;
    std::vector<InnerPatch> inner;
    for (int patch = 0; patch < sum_.patches.count(); ++patch) {
      inner.clear();
      for (const int cell : sum_.patches.at(patch)) {
        if (const InnerTerm term = term_at(cell); term.preactivation != kRawInputs)
          inner.push_back({term.preactivation, term.place});
      }
      std::ranges::sort(inner);
      inner.erase(std::unique(inner.begin(), inner.end()), inner.end());
      if (inner.empty()) inner.push_back({kRawInputs, patch});
      group_of_patch_.push_back(groups.number(inner));
      members.resize(groups.size());
      members[group_of_patch_.back()].push_back(patch);
    }
    column_of_unit_.assign(lowering_.network.unit_count, -1);
    recipe_of_patch_.resize(sum_.patches.count());
    Layer& layer = result_.layer;
    std::vector<std::vector<Unit>> patches;
    for (int group = 0; group < groups.size(); ++group) {
      patches.push_back(make_patch(groups[group], members[group]));
      layer.fan_in = std::max<int>(layer.fan_in, patches.back().size());
      check_entries(std::int64_t{groups.size()} * layer.fan_in);
    }
    layer.patches.reserve(patches.size() * layer.fan_in);
    for (std::vector<Unit>& patch : patches) {
      patch.resize(layer.fan_in, kPadding);
      layer.patches.insert(layer.patches.end(), patch.begin(), patch.end());
    }
  }

  // A padded cell keeps a column of its own, so that the border has the layout of the interior.
  int column_of(Unit unit, std::vector<Unit>& units) {
    if (unit != kPadding && column_of_unit_[unit] >= 0) return column_of_unit_[unit];
    if (unit != kPadding) column_of_unit_[unit] = static_cast<int>(units.size());
    units.push_back(unit);
    return static_cast<int>(units.size()) - 1;
  }

  std::vector<Unit> make_patch(const std::vector<InnerPatch>& inner,
                               const std::vector<int>& members) {
    throw_if_stopped();
    std::vector<Unit> units;
    std::vector<int> layout, starts;
    for (const auto& [preactivation, patch] : inner) {
      starts.push_back(static_cast<int>(layout.size()));
      if (preactivation == kRawInputs) continue;
      spend(layer_of(preactivation).fan_in);
      check_entries(std::ssize(layout));
      for (const Unit unit : layer_of(preactivation).patch(patch))
        layout.push_back(column_of(unit, units));
    }
    for (const int patch : members) {
      for (const int cell : sum_.patches.at(patch)) {
        if (const InnerTerm term = term_at(cell);
            term.preactivation == kRawInputs && term.place != kPadding)
          column_of(term.place, units);
      }
    }
    if (units.empty()) units.push_back(kPadding);
    std::vector<int> reaches(units.size(), lowering_.reaches.number({}));
    for (std::size_t i = 0; i < units.size(); ++i) {
      if (units[i] != kPadding) reaches[i] = lowering_.reach_of_unit[units[i]];
    }
    Recipe recipe{lists_.number(layout), lists_.number(reaches)};
    for (const int patch : members) {
      recipe.terms.clear();
      for (const int cell : sum_.patches.at(patch)) {
        InnerTerm& term = recipe.terms.emplace_back(term_at(cell));
        if (term.preactivation != kRawInputs) {
          term.place =
              starts[std::ranges::lower_bound(inner, InnerPatch{term.preactivation, term.place}) -
                     inner.begin()];
        } else if (term.place != kPadding) {
          term.place = column_of_unit_[term.place];
        }
      }
      recipe_of_patch_[patch] = number_recipe(recipe);
    }
    for (const Unit unit : units) {
      if (unit != kPadding) column_of_unit_[unit] = -1;
    }
    return units;
  }

  // Recipes that differ only in their bounds and offsets have one outline, and the same weights.
  int number_recipe(const Recipe& recipe) {
    const int number = recipes_.number(recipe);
    if (number < outline_of_recipe_.size()) return number;
    Recipe outline{recipe.layout, static_cast<int>(lists_[recipe.reaches].size()), recipe.terms};
    std::int64_t work = outline.reaches;
    for (InnerTerm& term : outline.terms) {
      term.line = slopes_.number(lines_[term.line].slope);
      work += term.preactivation == kRawInputs ? 1 : layer_of(term.preactivation).fan_in;
    }
    spend(work * sum_.rows_per_group());
    outline_of_recipe_.push_back(outlines_.number(outline));
    return number;
  }

  // The integers of an inner row, which may cancel in the whole.
  Fingerprint inner_spelling(const InnerTerm& term) {
    return inner_spellings_.get({term.preactivation, term.row}, [&] {
      return spelling_of(layer_of(term.preactivation).weights->row(term.row).digits);
    });
  }

  void add_weights(const InnerTerm& term, double factor, const std::vector<int>& layout,
                   RealNeuron& neuron) {
    if (term.preactivation == kRawInputs) {
      if (term.place != kPadding) neuron.weights[term.place] += factor;
      return;
    }
    const WideRow row = layer_of(term.preactivation).weights->row(term.row);
    for (int i = 0; i < row.columns; ++i)
      neuron.weights[layout[term.place + i]] += factor * static_cast<double>(row[i]);
    neuron.scale.spelling.add(inner_spelling(term));
  }

  RealNeuron real_neuron(const Recipe& recipe, int row) {
    throw_if_stopped();
    const std::vector<int>& reaches = lists_[recipe.reaches];
    RealNeuron neuron{std::vector<double>(reaches.size()), std::vector<double>(reaches.size())};
    for (std::size_t i = 0; i < reaches.size(); ++i) {
      const Interval reach = lowering_.reaches[reaches[i]].reach;
      neuron.sizes[i] = static_cast<double>(std::max<std::int64_t>({-reach.low, reach.high, 1}));
    }
    SumScale& scale = neuron.scale;
    scale.spelling = layout_spellings_.get(recipe.layout,
                                           [&] { return spelling_of<int>(lists_[recipe.layout]); });
    std::int64_t additions = 1, inner_roundings = 0;
    for (std::size_t i = 0; i < recipe.terms.size(); ++i) {
      const InnerTerm& term = recipe.terms[i];
      const double weight = weights_[row * recipe.terms.size() + i];
      const Affine& line = lines_[term.line];
      scale.spelling.add(weight).add(line.spelling).add(term.place);
      if (weight == 0) continue;
      add_weights(term, weight * line.slope, lists_[recipe.layout], neuron);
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
    for (int recipe = 0; recipe < recipes_.size(); ++recipe) {
      const RealNeuron neuron = real_neuron(recipes_[recipe], 0);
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
    check_entries((rows_.size() + std::int64_t{1}) * result_.layer.fan_in);
    std::vector<std::int64_t> integers(neuron.weights.size());
    for (std::size_t i = 0; i < integers.size(); ++i) {
      check_size(0, std::fabs(neuron.weights[i] / *scale));
      integers[i] = std::llrint(neuron.weights[i] / *scale);
    }
    return {rows_.add(integers), *scale};
  }

  IntegerSum::Result make_neuron(int number, int row) {
    const Recipe& recipe = recipes_[number];
    const RealNeuron neuron = real_neuron(recipe, row);
    const RoundedRow rounded =
        rounded_rows_.get({outline_of_recipe_[number], row}, [&] { return round_row(neuron); });
    SumScale scale = neuron.scale;
    scale.step = rounded.scale;
    scale.stride = 0;
    const WideRow integers = rows_.row(rounded.row);
    const std::vector<int>& reaches = lists_[recipe.reaches];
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

  std::vector<InnerTerm> terms_;  // by element of the operand
  Numbering<Affine> lines_;
  Numbering<double> slopes_;
  std::vector<int> column_of_unit_;  // in the patch being made
  ListNumbering<std::vector<int>> lists_;
  ListNumbering<Recipe> recipes_, outlines_;
  std::vector<int> group_of_patch_, recipe_of_patch_, outline_of_recipe_;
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
