#include <array>
#include <cmath>

#include "lib/property/region.hpp"
#include "lib/property/witness.hpp"

namespace bnn {
namespace {

// A real input right on its threshold is at the mercy of each runtime's rounding: step inside.
InputValue well_inside(Interval cell, InputValue border) {
  const double start = float_from_ordinal(border);
  const double end = float_from_ordinal(border == cell.low ? cell.high : cell.low);
  const double farthest = std::max(1.0, std::fabs(start));
  const double inside = start + std::clamp((end - start) / 2, -farthest, farthest);
  return cell.nearest(float_ordinal(static_cast<float>(inside)));
}

}  // namespace

Witness decode(const Query& query, const Legend& legend, const Assignment& assignment) {
  const int input_count = query.model->graph.input_count;
  std::vector<std::array<std::optional<Interval>, 2>> cells(input_count);
  for (const Choice& choice : legend.choices) {
    cells[choice.input][choice.side] = choice.cell(choice.state_in(assignment));
  }
  const bool is_real = query.model->domain.kind == InputDomain::Kind::Floats;
  Witness witness{std::vector<Point>(has_pairs(query) ? 2 : 1, Point(input_count))};
  for (int input = 0; input < input_count; ++input) {
    const InputValue origin = origin_of(query, input);
    const Interval first = cells[input][0].value_or(Interval{origin, origin});
    const Interval second = cells[input][1].value_or(first);
    InputValue value = first.nearest(second.nearest(origin));
    if (is_real && value != origin && first == second) value = well_inside(first, value);
    witness.points.front()[input] = value;
    witness.points.back()[input] = second.nearest(value);
  }
  return witness;
}

}  // namespace bnn
