#include "lib/circuit/legend.hpp"

#include <algorithm>

namespace bnn {

std::int64_t Choice::state_count() const {
  return coding == Coding::Binary ? range.size() : std::ssize(marks) + 1;
}

Interval Choice::cell(std::int64_t state) const {
  if (coding == Coding::Binary) return {range.low + state, range.low + state};
  return {state == 0 ? range.low : marks[state - 1],
          state == std::ssize(marks) ? range.high : marks[state] - 1};
}

std::int64_t Choice::state_of(InputValue value) const {
  if (coding == Coding::Binary) return value - range.low;
  return std::upper_bound(marks.begin(), marks.end(), value) - marks.begin();
}

bool Choice::holds(std::int64_t state, int variable) const {
  if (coding == Coding::Order) return variable < state;
  // The marks are powers of two, except that the last may be cut down to fit the range.
  const int last = static_cast<int>(marks.size()) - 1;
  const bool needs_last = (state >> last) != 0;
  if (variable == last) return needs_last;
  return ((state - (needs_last ? marks.back() : 0)) >> variable & 1) != 0;
}

std::int64_t Choice::state_in(const Assignment& assignment) const {
  const std::int64_t unchanged = state_of(origin);
  std::int64_t sum = 0;
  Interval allowed{0, std::ssize(marks)};
  for (int i = 0; i < variables.size(); ++i) {
    const std::optional<bool> value = assignment.value(Lit(variables[i]));
    if (value.value_or(holds(unchanged, i))) sum += marks[i];
    if (value == true) allowed.low = i + 1;
    if (value == false) allowed.high = std::min<std::int64_t>(allowed.high, i);
  }
  if (coding == Coding::Binary) return sum;
  return std::max(allowed.low, std::min(unchanged, allowed.high));
}

}  // namespace bnn
