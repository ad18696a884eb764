// Budgets, objectives and exclusions: distances as weighted sums of literals.
#pragma once

#include <optional>
#include <vector>

#include "lib/compile/input_circuit.hpp"

namespace bnn {

// How many inputs the budget lets change at once, where it limits that.
std::optional<std::int64_t> most_changes(const Query& query, const std::vector<FreeInput>& inputs);

void add_exclusions(Builder& builder, const Query& query, const std::vector<FreeInput>& inputs);

// The budget, the objective, and the ties between the two points of a pair. With `only_used`,
// inputs that no requirement reads so far stay at their origins and cost nothing.
void add_distance(Builder& builder, const Query& query, const std::vector<FreeInput>& inputs,
                  bool only_used);

}  // namespace bnn
