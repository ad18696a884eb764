#include "lib/query/region.hpp"

#include <cmath>

#include "lib/region/region_size.hpp"

namespace bnn {
namespace {

std::int64_t largest_change(Norm norm, std::int64_t budget, std::int64_t width) {
  if (change_cost(norm, width) <= budget) return width;
  if (norm != Norm::Two) return budget;
  return static_cast<std::int64_t>(std::sqrt(static_cast<long double>(budget)));
}

}  // namespace

bool has_pairs(const Query& query) {
  return query.traits().pairs || (query.traits().asserted && query.other != nullptr);
}

bool has_distance(const Query& query) { return query.traits().pairs || !query.images.empty(); }

bool may_change(const Query& query, int input) {
  if (query.traits().asserted && query.other) {
    return query.assertions.spread[input] > 0;
  }
  if (query.traits().ordered && query.limits.order(input).sign == 0) return false;
  return query.budget != 0 && query.limits.radius(input) > 0 &&
         (query.mask.empty() || query.mask[input]);
}

std::string region_size(const Query& query, const Legend& legend) {
  return region_size(legend, has_pairs(query), query.norm, query.budget, query.limits);
}

InputValue origin_of(const Query& query, int input) {
  if (query.traits().perturbs) return 0;
  if (!query.images.empty()) return query.images.front()[input];
  const InputDomain& domain = query.model->domain;
  const Interval range = domain.ranges[input];
  if (!query.traits().asserted) return range.nearest(0);
  if (domain.kind != InputDomain::Kind::Floats) return (range.low + range.high) / 2;
  const float middle = float_from_ordinal(range.low) / 2 + float_from_ordinal(range.high) / 2;
  return range.nearest(float_ordinal(middle));
}

Interval reach_of(const Query& query, int input) {
  Interval range = query.model->domain.ranges[input];
  if (query.images.empty()) return range;
  const std::int64_t width = range.high - range.low;
  if (query.traits().perturbs) range = {-width, width};
  std::int64_t radius = query.budget ? largest_change(query.norm, *query.budget, width) : width;
  // A pair's limits are on the distance between its points.
  radius = has_pairs(query) ? width : std::min(radius, query.limits.radius(input));
  if (!may_change(query, input)) radius = 0;
  const InputValue origin = origin_of(query, input);
  return {range.nearest(origin - radius), range.nearest(origin + radius)};
}

}  // namespace bnn
