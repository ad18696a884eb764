#include <array>
#include <cmath>

#include "lib/query/region.hpp"
#include "lib/query/witness.hpp"

namespace bnn {
namespace {

// A real input near its threshold is at the mercy of each runtime's rounding: keep off the cuts.
InputValue well_inside(Interval cell, Interval range, InputValue value) {
  const double low = float_from_ordinal(cell.low), high = float_from_ordinal(cell.high);
  const auto margin = [&](double border) {
    return std::min((high - low) / 4, std::max(1.0, std::fabs(border)));
  };
  double inside = float_from_ordinal(value);
  if (cell.low > range.low) inside = std::max(inside, low + margin(low));
  if (cell.high < range.high) inside = std::min(inside, high - margin(high));
  return cell.nearest(float_ordinal(static_cast<float>(inside)));
}

}  // namespace

Witness decode(const Query& query, const Legend& legend, const Assignment& assignment) {
  const int input_count = query.model->graph.input_count;
  std::vector<std::array<std::optional<Interval>, 2>> cells(input_count);
  std::vector<std::int32_t> flips;
  for (const Choice& choice : legend.choices) {
    const std::int64_t state = choice.state_in(assignment);
    if (!choice.is_flip()) cells[choice.input][choice.side] = choice.cell(state);
    if (choice.is_flip() && state == 1) flips.push_back(~choice.input);
  }
  const bool is_real = query.model->domain.kind == InputDomain::Kind::Floats;
  Witness witness{std::vector<Point>(has_pairs(query) ? 2 : 1, Point(input_count)),
                  std::move(flips)};
  for (int input = 0; input < input_count; ++input) {
    const InputValue origin = origin_of(query, input);
    const Interval first = cells[input][0].value_or(Interval{origin, origin});
    const Interval second = cells[input][1].value_or(first);
    InputValue value = first.nearest(second.nearest(origin));
    if (is_real && first == second)
      value = well_inside(first, query.model->domain.ranges[input], value);
    witness.points.front()[input] = value;
    witness.points.back()[input] = second.nearest(value);
    const InputOrder order = query.limits.order(input);
    if (!order.strict || !second.contains(value)) continue;
    // Without cells of their own, the two take any values of the range.
    const Interval cell = cells[input][0] ? second : query.model->domain.ranges[input];
    if (cell.contains(value + order.sign)) {
      witness.points.back()[input] += order.sign;
    } else {
      witness.points.front()[input] -= order.sign;
    }
  }
  return witness;
}

}  // namespace bnn
