// The plain translation of one-hot groups, orders, a patch, flipped weights and sums of inputs.
#include <algorithm>
#include <cmath>

#include "lib/proof/plain/inputs.hpp"
#include "lib/query/region.hpp"

namespace bnn::pb {

Literal Inputs::flips(std::int32_t weight) {
  const auto [entry, is_new] = formula_.outline.flips.try_emplace(weight);
  if (is_new) entry->second = formula_.new_variable();
  return entry->second;
}

Literal Inputs::sum_may_hold(const Comparison& comparison) {
  for (const auto& [input, sign] : comparison.sum) {
    const Interval range = ranges_[input.index];
    for (const InputValue cut : {range.low + 1, range.high}) reaches(input.index, input.side, cut);
  }
  return sums_.emplace_back(formula_.new_variable(), comparison).first;
}

// The runs of values that the formula does not tell apart.
std::vector<Interval> Inputs::cells_of(int input) const {
  std::vector<Interval> cells{ranges_[input]};
  for (const InputValue cut : cuts_of(input)) {
    cells.back().high = cut - 1;
    cells.push_back({cut, ranges_[input].high});
  }
  return cells;
}

// A real input counts as the best end of its cell, in units so fine that float32 adds them
// exactly. Each term then gets one more unit, for what rounding can add to it and to the sum.
Literal Inputs::meets_bound(const Comparison& comparison) {
  const InputDomain& domain = query_.model->domain;
  const bool is_exact = domain.kind == InputDomain::Kind::Integers;
  double size = std::max(std::fabs(comparison.offset), 1.0);
  for (const auto& [input, sign] : comparison.sum) {
    const Interval range = ranges_[input.index];
    size += std::max(-domain.to_float(input.index, range.low),
                     domain.to_float(input.index, range.high));
  }
  const double scale = is_exact ? 1 : std::ldexp(1, 21 - std::ilogb(size));
  Sum sum;
  for (const auto& [input, sign] : comparison.sum) {
    if (is_exact) {
      sum.add(value(input.index, input.side), sign);
      continue;
    }
    std::int64_t before = 0;
    for (const Interval cell : cells_of(input.index)) {
      const auto best = static_cast<std::int64_t>(
          std::ceil(sign * scale * domain.to_float(input.index, sign > 0 ? cell.high : cell.low)));
      sum.add(Sum::of({reaches(input.index, input.side, cell.low)}), best - before);
      before = best;
    }
  }
  const double offset = std::clamp(scale * comparison.offset, -0x1p60, 0x1p60);
  const auto bound =
      static_cast<std::int64_t>(comparison.strict ? std::floor(offset) + 1 : std::ceil(offset));
  return formula_.reaches(sum, is_exact ? bound : bound - 1 - std::ssize(comparison.sum));
}

void Inputs::require_order(int input, InputOrder order) {
  const int lower = order.sign > 0 ? 0 : 1, upper = 1 - lower;
  if (is_summed_[input]) {
    Sum difference = value(input, upper);
    difference.add(value(input, lower), -1);
    return formula_.clause({formula_.reaches(difference, order.strict ? 1 : 0)});
  }
  for (const Interval cell : cells_of(input)) {
    const Literal is_reached = reaches(input, lower, cell.low);
    formula_.clause(
        {~is_reached,
         reaches(input, upper, order.strict && cell.size() == 1 ? cell.low + 1 : cell.low)});
  }
}

// After a change in one row there is none from `height` rows further on, and the same for columns.
void Inputs::require_patch(const Patch& patch) {
  std::vector<Literal> changed;
  for (int input = 0; input < ranges_.size(); ++input) {
    const InputValue origin = origin_of(query_, input);
    const std::vector<Interval> cells = cells_of(input);
    const Interval home =
        *std::ranges::find_if(cells, [&](Interval cell) { return cell.contains(origin); });
    const Literal has_fallen = ~reaches(input, 0, home.low);
    changed.push_back(formula_.any({has_fallen, reaches(input, 0, home.high + 1)}));
  }
  for (const auto& [places, length] :
       {std::pair(&patch.rows, patch.height), {&patch.columns, patch.width}}) {
    std::vector<std::vector<Literal>> members(std::ranges::max(*places) + 1);
    for (std::size_t input = 0; input < changed.size(); ++input)
      members[(*places)[input]].push_back(changed[input]);
    std::vector<Literal> lines;
    lines.reserve(members.size());
    for (const std::vector<Literal>& line : members) lines.push_back(formula_.any(line));
    Literal so_far = kNever;
    for (std::size_t line = 0; line + length < lines.size(); ++line) {
      so_far = formula_.any({so_far, lines[line]});
      formula_.clause({~so_far, ~lines[line + length]});
    }
  }
}

void Inputs::require_limits() {
  const Limits& limits = query_.limits;
  for (const auto& [holds, comparison] : sums_) formula_.clause({~holds, meets_bound(comparison)});
  for (const OneHotGroup& group : limits.groups) {
    for (int side = 0; side < (has_pairs(query_) ? 2 : 1); ++side) {
      Sum hot;
      for (const int input : group.inputs) hot.terms.push_back({1, reaches(input, side, 1)});
      formula_.clause({formula_.reaches(hot, 1)});
      formula_.clause({~formula_.reaches(hot, 2)});
    }
  }
  for (int input = 0; input < ranges_.size(); ++input) {
    if (limits.order(input).sign != 0) require_order(input, limits.order(input));
  }
  if (limits.patch) require_patch(*limits.patch);
  Sum flipped;
  for (const auto& [weight, flip] : formula_.outline.flips) flipped.terms.push_back({-1, flip});
  if (flips_weights())
    formula_.outline.flip_limit = formula_.require(flipped, -limits.weight_flips);
}

}  // namespace bnn::pb
