#include "lib/network/nested_patches.hpp"

#include <algorithm>

#include "lib/base/control.hpp"
#include "lib/base/error.hpp"
#include "lib/network/nested_work.hpp"

namespace bnn {
namespace {

constexpr std::int64_t kMostNestedEntries = 1 << 27;  // of the weights, and of the patches

class NestedPatcher {
 public:
  NestedPatcher(Lowering& lowering, const SumInstruction& sum, Layer& layer)
      : lowering_(lowering), sum_(sum), layer_(layer) {}

  NestedPatches run(std::span<const Element> operand) && {
    read_operand(operand);
    make_patches();
    return std::move(patches_);
  }

 private:
  using InnerPatch = std::array<int, 2>;  // a preactivation and its patch

  InnerTerm term_at(int cell) const { return cell == kNoCell ? InnerTerm{} : terms_[cell]; }

  void spend(std::int64_t work) { check_nested_work(lowering_.nested_work += work); }

  void read_operand(std::span<const Element> operand) {
    patches_.lines.number({});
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
      const int line = line_numbers.get(
          {element.preactivation, inner.scale, element.function},
          [&] { return patches_.lines.number(affine_in_sum(lowering_, element)); });
      terms_[i] = {element.preactivation, inner.patch, inner.row, line};
      // A float first layer is no news in every layer that its shortcut reaches.
      layer_.has_real_weights |= element.preactivation > kRawInputs + 1 &&
                                 inner_layer(lowering_, element.preactivation).has_real_weights;
    }
    for (const auto& [preactivation, indices] : stepped) read_units(operand, indices);
  }

  void read_units(std::span<const Element> operand, const std::vector<int>& indices) {
    std::vector<Element> elements(indices.size());
    for (std::size_t i = 0; i < indices.size(); ++i) elements[i] = operand[indices[i]];
    const Feed feed = add_units(lowering_, elements);
    std::vector<int> lines(feed.signals.size());
    for (int kind = 0; kind < lines.size(); ++kind)
      lines[kind] = patches_.lines.number(affine_in_unit(feed.signals[kind], feed.quantum));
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
      patches_.group_of_patch.push_back(groups.number(inner));
      members.resize(groups.size());
      members[patches_.group_of_patch.back()].push_back(patch);
    }
    column_of_unit_.assign(lowering_.network.unit_count, -1);
    patches_.recipe_of_patch.resize(sum_.patches.count());
    std::vector<std::vector<Unit>> patches;
    for (int group = 0; group < groups.size(); ++group) {
      patches.push_back(make_patch(groups[group], members[group]));
      layer_.fan_in = std::max<int>(layer_.fan_in, patches.back().size());
      check_nested_entries(std::int64_t{groups.size()} * layer_.fan_in);
    }
    layer_.patches.reserve(patches.size() * layer_.fan_in);
    for (std::vector<Unit>& patch : patches) {
      patch.resize(layer_.fan_in, kPadding);
      layer_.patches.insert(layer_.patches.end(), patch.begin(), patch.end());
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
      spend(inner_layer(lowering_, preactivation).fan_in);
      check_nested_entries(std::ssize(layout));
      for (const Unit unit : inner_layer(lowering_, preactivation).patch(patch))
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
    Recipe recipe{patches_.lists.number(layout), patches_.lists.number(reaches)};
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
      patches_.recipe_of_patch[patch] = number_recipe(recipe);
    }
    for (const Unit unit : units) {
      if (unit != kPadding) column_of_unit_[unit] = -1;
    }
    return units;
  }

  // Recipes that differ only in their bounds and offsets have one outline, and the same weights.
  int number_recipe(const Recipe& recipe) {
    const int number = patches_.recipes.number(recipe);
    if (number < patches_.outline_of_recipe.size()) return number;
    Recipe outline{recipe.layout, static_cast<int>(patches_.lists[recipe.reaches].size()),
                   recipe.terms};
    std::int64_t work = outline.reaches;
    for (InnerTerm& term : outline.terms) {
      term.line = slopes_.number(patches_.lines[term.line].slope);
      work +=
          term.preactivation == kRawInputs ? 1 : inner_layer(lowering_, term.preactivation).fan_in;
    }
    spend(work * sum_.rows_per_group());
    patches_.outline_of_recipe.push_back(outlines_.number(outline));
    return number;
  }

  Lowering& lowering_;
  const SumInstruction& sum_;
  Layer& layer_;

  std::vector<InnerTerm> terms_;  // by element of the operand
  Numbering<double> slopes_;
  std::vector<int> column_of_unit_;  // in the patch being made
  ListNumbering<Recipe> outlines_;
  NestedPatches patches_;
};

}  // namespace

NestedPatches nested_patches(Lowering& lowering, const SumInstruction& sum,
                             std::span<const Element> operand, Layer& layer) {
  return NestedPatcher(lowering, sum, layer).run(operand);
}

void check_nested_entries(std::int64_t entries) {
  if (entries > kMostNestedEntries) {
    fail(
        "written out, its sums of sums have over {} terms, which is the limit; put a step "
        "between its layers",
        kMostNestedEntries);
  }
}

}  // namespace bnn
