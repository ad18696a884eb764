#include "lib/compile/limit_circuit.hpp"

#include <algorithm>

#include "lib/query/region.hpp"

namespace bnn {
namespace {

void require(Builder& builder, Lit lit) {
  if (lit != kTrue) builder.circuit().constraints.push_back(lit);
}

void bisect(std::span<const Lit> prefixes, std::size_t depth, Bisection& bisection) {
  if (prefixes.empty()) return;
  const std::size_t middle = prefixes.size() / 2;
  if (bisection.size() == depth) bisection.emplace_back();
  bisection[depth].push_back(prefixes[middle]);
  bisect(prefixes.first(middle), depth + 1, bisection);
  bisect(prefixes.subspan(middle + 1), depth + 1, bisection);
}

void add_group(Builder& builder, const OneHotGroup& group, const std::vector<FreeInput>& inputs,
               int side) {
  std::vector<Term> hot;
  for (const int input : group.inputs)
    hot.push_back({builder.at_least(inputs[input].values[side], 1)});
  require(builder, builder.at_least(hot, 1));
  require(builder, ~builder.at_least(hot, 2));
}

void add_order(Builder& builder, const FreeInput& input, InputOrder order) {
  const Value &lower = input.values[order.sign > 0 ? 0 : 1],
              &upper = input.values[order.sign > 0 ? 1 : 0];
  if (input.cells.is_binary())
    return require(builder, builder.at_least(difference_of(upper, lower), order.strict ? 1 : 0));
  for (std::int64_t state = 0; state < input.cells.state_count(); ++state) {
    // Within a cell of several values the two can still differ.
    const Interval cell = input.cells.cell(state);
    const InputValue needed = order.strict && cell.size() == 1 ? cell.high + 1 : cell.low;
    require(builder,
            builder.any({~builder.at_least(lower, cell.low), builder.at_least(upper, needed)}));
  }
}

// No variable says where the patch is, so each input still has one assignment, which counts need.
void add_patch(Builder& builder, const Patch& patch, const std::vector<FreeInput>& inputs) {
  std::vector<std::vector<Lit>> in_row(std::ranges::max(patch.rows) + 1),
      in_column(std::ranges::max(patch.columns) + 1);
  for (const FreeInput& input : inputs) {
    const Interval home = input.cells.cell(input.cells.state_of(input.cells.origin));
    const Lit changed = builder.any({~builder.at_least(input.values[0], home.low),
                                     builder.at_least(input.values[0], home.high + 1)});
    in_row[patch.rows[input.cells.input]].push_back(changed);
    in_column[patch.columns[input.cells.input]].push_back(changed);
  }
  Bisection bisection;
  for (const auto& [lines, length] :
       {std::pair(&in_row, patch.height), {&in_column, patch.width}}) {
    std::vector<Lit> changed;
    for (const std::vector<Lit>& line : *lines) changed.push_back(builder.any(line));
    keep_together(builder, changed, length, bisection);
  }
  add_splits(builder.circuit(), bisection);
}

}  // namespace

void keep_together(Builder& builder, const std::vector<Lit>& lits, int length,
                   Bisection& bisection) {
  // Prefix i says that a literal up to place i holds, and then none may from i + length on.
  std::vector<Lit> prefixes;
  for (int place = 0; place + length < lits.size(); ++place) {
    prefixes.push_back(builder.any({prefixes.empty() ? kFalse : prefixes.back(), lits[place]}));
    require(builder, builder.any({~prefixes.back(), ~lits[place + length]}));
  }
  bisect(prefixes, 0, bisection);
}

void add_splits(Circuit& circuit, const Bisection& bisection) {
  for (const std::vector<Lit>& level : bisection) {
    std::ranges::copy_if(level, std::back_inserter(circuit.splits),
                         [](Lit lit) { return !lit.is_constant(); });
  }
}

void add_group_cuts(const Limits& limits, std::vector<InputUse>& uses) {
  for (const OneHotGroup& group : limits.groups) {
    for (const int input : group.inputs) uses[input].cuts.push_back(1);
  }
}

void add_limits(Builder& builder, const Query& query, const std::vector<FreeInput>& inputs) {
  const Limits& limits = query.limits;
  for (const OneHotGroup& group : limits.groups) {
    for (int side = 0; side < (has_pairs(query) ? 2 : 1); ++side)
      add_group(builder, group, inputs, side);
  }
  for (const FreeInput& input : inputs) {
    if (const InputOrder order = limits.order(input.cells.input); order.sign != 0)
      add_order(builder, input, order);
  }
  if (limits.patch) add_patch(builder, *limits.patch, inputs);
}

}  // namespace bnn
