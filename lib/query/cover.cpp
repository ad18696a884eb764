#include "lib/query/cover.hpp"

#include <algorithm>
#include <cmath>

#include "lib/base/error.hpp"
#include "lib/graph/program.hpp"

namespace bnn {
namespace {

// With one step for all inputs, a sum can read each as a binary number. With steps of their own,
// each value costs a variable.
enum class Steps { Common, Own };
constexpr double kCommonValues = 200'000, kMostCommonSteps = 4000;
constexpr double kOwnValues = 8'000, kMostOwnSteps = 256;
constexpr double kFewestSteps = 16;

// A grid's ends may lie one float inside a real bound.
Range box_of(const InputDomain& domain, int input) {
  const Range ends{domain.to_float(input, domain.ranges[input].low),
                   domain.to_float(input, domain.ranges[input].high)};
  if (ends.is_point()) return ends;
  return {std::nextafter(ends.low, -HUGE_VALF), std::nextafter(ends.high, HUGE_VALF)};
}

InputDomain covering_grid(const InputDomain& domain, Steps kind) {
  double widest = 0, count = 0;
  for (int input = 0; input < domain.ranges.size(); ++input) {
    const Range box = box_of(domain, input);
    widest = std::max(widest, double{box.high} - box.low);
    count += box.is_point() ? 0 : 1;
  }
  const double steps =
      kind == Steps::Common
          ? std::clamp(std::floor(kCommonValues / count), kFewestSteps, kMostCommonSteps)
          : std::clamp(std::floor(kOwnValues / count), kFewestSteps, kMostOwnSteps);
  InputDomain cover{.kind = InputDomain::Kind::Grid, .covers = true};
  for (int input = 0; input < domain.ranges.size(); ++input) {
    const Range box = box_of(domain, input);
    const double step = (kind == Steps::Common ? widest : double{box.high} - box.low) / steps;
    std::vector<float>& grid = cover.grid.emplace_back(1, box.low);
    for (int index = 1; grid.back() < box.high; ++index) {
      const auto value = static_cast<float>(box.low + index * step);
      if (value > grid.back()) grid.push_back(value);
    }
    cover.ranges.push_back({0, std::ssize(grid) - 1});
  }
  return cover;
}

// Moves each bound on an input outwards to a value of the grid, so the box's own need no gates.
void widen_bounds(const InputDomain& cover, Assertion& assertion) {
  for (Assertion& part : assertion.parts) widen_bounds(cover, part);
  Comparison& bound = assertion.comparison;
  if (assertion.kind != Assertion::Kind::Compare || compares_outputs(bound)) return;
  if (bound.left.has_value() == bound.right.has_value()) fail("it does not bound one input");
  const std::vector<float>& grid = cover.grid[(bound.left ? *bound.left : *bound.right).index];
  if (grid.size() == 1) return;
  bound.strict = false;
  bound.offset = std::nextafter(static_cast<float>(bound.offset), -HUGE_VALF);
  if (bound.left) {
    const auto above = std::upper_bound(grid.begin(), grid.end(), bound.offset);
    if (above != grid.begin()) bound.offset = above[-1];
  } else if (const auto end = std::lower_bound(grid.begin(), grid.end(), -bound.offset);
             end != grid.end()) {
    bound.offset = -*end;
  }
}

}  // namespace

bool is_sampled(const Query& query) {
  const InputDomain& domain = query.model->domain;
  return query.traits().asserted && domain.kind != InputDomain::Kind::Floats && !domain.covers &&
         !query.model->graph.program->integer_inputs &&
         std::any_of(domain.ranges.begin(), domain.ranges.end(),
                     [](const Interval& range) { return range.size() > 1; });
}

std::optional<Query> cover_of(const Query& query) try {
  if (query.other || !query.excluded.empty()) return std::nullopt;
  Query cover = query;
  for (const Steps kind : {Steps::Common, Steps::Own}) {
    cover.model = std::make_shared<const Model>(
        lower(query.model->graph, covering_grid(query.model->domain, kind)));
    // A Threshold layer means that the graph scales its inputs unevenly.
    const std::vector<Layer>& layers = cover.model->network.layers;
    if (layers.empty() || layers.front().kind != Layer::Kind::Threshold) break;
  }
  widen_bounds(cover.model->domain, cover.assertions.formula);
  return cover;
} catch (const Error&) {
  return std::nullopt;
}

Query query_to_refute(const Query& query) {
  std::optional<Query> whole = is_sampled(query) ? cover_of(query) : query;
  if (!whole) fail("no formula covers all of this query's real inputs, so it has no proof");
  return std::move(*whole);
}

}  // namespace bnn
