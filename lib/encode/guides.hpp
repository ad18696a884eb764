// Extra variables that steer a solver to the inputs. They only define themselves, so they change
// neither the verdict nor a count.
#pragma once

#include <optional>

#include "lib/circuit/influence.hpp"
#include "lib/circuit/linear_sum.hpp"
#include "lib/encode/gates.hpp"
#include "lib/encode/shape.hpp"

namespace bnn {

// The budget as "these weights add up to at most `limit`", where its literals are all inputs.
struct InputBudget {
  Var gate;
  std::vector<Term> costs;
  std::int64_t limit = 0;
};
std::optional<InputBudget> input_budget(const Circuit& circuit);

// For the goal and then for each rival class: the inputs by influence. Empty where no guide helps.
PhaseLists guiding_phases(const Circuit& circuit);

// To be called after every other definition.
void add_guides(Gates& gates, const Circuit& circuit, const CircuitShape& shape,
                const std::optional<InputBudget>& budget, const PhaseLists& phase_lists);

}  // namespace bnn
