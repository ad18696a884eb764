// What each patch of a sum of sums reads. A convolution stays one: patches that read the same inner
// patches become one patch, and those that read them alike share their rows.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "lib/network/affine.hpp"
#include "lib/network/lowering.hpp"

namespace bnn {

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

struct NestedPatches {
  Numbering<Affine> lines;
  ListNumbering<std::vector<int>> lists;
  ListNumbering<Recipe> recipes;
  std::vector<int> group_of_patch, recipe_of_patch, outline_of_recipe;
};

// Also gives the layer its patches and fan-in.
NestedPatches nested_patches(Lowering& lowering, const SumInstruction& sum,
                             std::span<const Element> operand, Layer& layer);

// Refuses too many weights, or cells of patches.
void check_nested_entries(std::int64_t entries);

// The layer of an inner sum.
inline const Layer& inner_layer(const Lowering& lowering, int preactivation) {
  return lowering.preactivations[preactivation].sum->layer;
}

}  // namespace bnn
