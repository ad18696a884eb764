#include "lib/query/assertion.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace bnn {

bool compares_outputs(const Comparison& comparison) {
  const std::optional<Operand>& operand = comparison.left ? comparison.left : comparison.right;
  return operand && operand->kind == Operand::Kind::Output;
}

bool sums_inputs(const Assertion& assertion) {
  return !assertion.comparison.sum.empty() || std::ranges::any_of(assertion.parts, sums_inputs);
}

bool orders_two_outputs(const Comparison& comparison) {
  return compares_outputs(comparison) && comparison.left && comparison.right &&
         comparison.left->side == comparison.right->side && comparison.offset == 0;
}

Assertion flattened(const Assertion& assertion) {
  if (assertion.kind == Assertion::Kind::Compare) return assertion;
  Assertion flat{assertion.kind};
  for (const Assertion& part : assertion.parts) {
    Assertion flat_part = flattened(part);
    if (flat_part.kind != flat.kind) {
      flat.parts.push_back(std::move(flat_part));
    } else {
      std::move(flat_part.parts.begin(), flat_part.parts.end(), std::back_inserter(flat.parts));
    }
  }
  if (flat.parts.size() == 1) return std::move(flat.parts.front());
  return flat;
}

std::vector<bool> top_class_parts(const Assertion& group, int output_count) {
  // In "c is on top" c is the left of every part; in "c is not on top", the right.
  const bool is_all = group.kind == Assertion::Kind::All;
  const auto centre = [&](const Comparison& comparison) {
    const Operand& operand = is_all ? *comparison.left : *comparison.right;
    return std::pair(operand.side, operand.index);
  };
  const auto is_order = [](const Assertion& part) {
    return part.kind == Assertion::Kind::Compare && orders_two_outputs(part.comparison);
  };
  std::map<std::pair<int, int>, std::set<int>> compared;
  for (const Assertion& part : group.parts) {
    if (!is_order(part)) continue;
    const Comparison& comparison = part.comparison;
    compared[centre(comparison)].insert({comparison.left->index, comparison.right->index});
  }
  std::vector<bool> flags;
  for (const Assertion& part : group.parts) {
    flags.push_back(is_order(part) && compared[centre(part.comparison)].size() == output_count);
  }
  return flags;
}

}  // namespace bnn
