#include "lib/circuit/legend.hpp"

#include <algorithm>

namespace bnn {

std::int64_t Choice::state_count() const {
  return is_binary() ? range.size() : std::ssize(thresholds()) + 1;
}

Interval Choice::cell(std::int64_t state) const {
  if (is_binary()) return {range.low + state, range.low + state};
  return {state == 0 ? range.low : thresholds()[state - 1],
          state == std::ssize(thresholds()) ? range.high : thresholds()[state] - 1};
}

std::int64_t Choice::state_of(InputValue value) const {
  if (is_binary()) return value - range.low;
  return std::upper_bound(thresholds().begin(), thresholds().end(), value) - thresholds().begin();
}

bool Choice::holds(std::int64_t state, int variable) const {
  if (!is_binary()) return variable < state;
  // The weights are powers of two, except that the last may be cut down to fit the range.
  const int last = static_cast<int>(bit_weights().size()) - 1;
  const bool needs_last = (state >> last) != 0;
  if (variable == last) return needs_last;
  return ((state - (needs_last ? bit_weights().back() : 0)) >> variable & 1) != 0;
}

std::int64_t Choice::state_in(const Assignment& assignment) const {
  const std::int64_t unchanged = state_of(origin);
  std::int64_t sum = 0;
  Interval allowed{0, state_count() - 1};
  for (int i = 0; i < variables.size(); ++i) {
    const std::optional<bool> value = assignment.value(Lit(variables[i]));
    if (is_binary() && value.value_or(holds(unchanged, i))) sum += bit_weights()[i];
    if (value == true) allowed.low = i + 1;
    if (value == false) allowed.high = std::min<std::int64_t>(allowed.high, i);
  }
  return is_binary() ? sum : std::max(allowed.low, std::min(unchanged, allowed.high));
}

std::vector<Var> Legend::input_variables() const {
  std::vector<Var> all;
  for (const Choice& choice : choices)
    all.insert(all.end(), choice.variables.begin(), choice.variables.end());
  return all;
}

std::vector<Var> Legend::free_variables() const {
  std::vector<Var> all = input_variables();
  for (const Edge& edge : edges) all.push_back(edge.variable);
  return all;
}

}  // namespace bnn
