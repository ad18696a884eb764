// A runtime rounds a real input to the nearest float32, so the float32 next to a bound can be
// reached from inside the box although it lies outside. A real number then stands in for it.
#include <algorithm>
#include <cmath>

#include "formats/vnnlib/vnnlib.hpp"

namespace bnn {

namespace {

// Well short of leaving a grid with one point, which would pass for the whole region.
constexpr std::int64_t kFewestFloatsToTrim = 4;

struct RealBound {
  int input = 0;
  bool is_lower = false;
  double end = 0;
  bool strict = false;

  float nearest() const { return static_cast<float>(end); }
  std::pair<int, float> key() const { return {input, nearest()}; }
  double innermost() const {
    return strict ? std::nextafter(end, is_lower ? HUGE_VAL : -HUGE_VAL) : end;
  }
  bool admits(double value) const { return is_lower ? value >= innermost() : value <= innermost(); }
};

std::optional<RealBound> real_bound_in(const Assertion& assertion) {
  const Comparison& comparison = assertion.comparison;
  if (assertion.kind != Assertion::Kind::Compare || compares_outputs(comparison) ||
      !comparison.sum.empty())
    return {};
  const bool is_lower = comparison.left.has_value();
  return RealBound{(is_lower ? comparison.left : comparison.right)->index, is_lower,
                   is_lower ? comparison.offset : -comparison.offset, comparison.strict};
}

template <typename Visit>
void for_each_bound(Assertion& assertion, const Visit& visit) {
  for (Assertion& part : assertion.parts) for_each_bound(part, visit);
  if (const auto bound = real_bound_in(assertion)) visit(*bound, assertion.comparison);
}

// The numbers that meet every bound which rounds to one float32.
struct Overlap {
  double low = -HUGE_VAL, high = HUGE_VAL;
  bool is_contradictory = false;  // some `and` joins two bounds that exclude each other

  void add(const Overlap& other, bool is_conjunction) {
    is_contradictory |=
        other.is_contradictory || (is_conjunction && (other.low > high || other.high < low));
    low = std::max(low, other.low);
    high = std::min(high, other.high);
  }
};

using Overlaps = std::map<StandIns::key_type, Overlap>;

Overlaps overlaps_in(const Assertion& assertion, const StandIns& wanted) {
  Overlaps overlaps;
  for (const Assertion& part : assertion.parts) {
    for (const auto& [key, overlap] : overlaps_in(part, wanted)) {
      overlaps[key].add(overlap, assertion.kind == Assertion::Kind::All);
    }
  }
  if (const auto bound = real_bound_in(assertion); bound && wanted.contains(bound->key())) {
    Overlap& overlap = overlaps[bound->key()];
    (bound->is_lower ? overlap.low : overlap.high) = bound->innermost();
  }
  return overlaps;
}

StandIns find_stand_ins(Vnnlib& file, bool for_grid) {
  StandIns stand_ins;
  for_each_bound(file.assertions.formula, [&](const RealBound& bound, Comparison&) {
    const float nearest = bound.nearest();
    if (bound.end != nearest && !bound.admits(nearest)) stand_ins[bound.key()] = nearest;
  });
  if (stand_ins.empty()) return stand_ins;
  const InputDomain domain = float_domain(file);
  for (const auto& [key, overlap] : overlaps_in(file.assertions.formula, stand_ins)) {
    double& number = stand_ins.at(key);
    // Boxes that only touch share no number, and there the float32 is the best there is.
    if (overlap.low <= overlap.high) number = std::clamp(number, overlap.low, overlap.high);
    // A grid proves nothing, so its ends may as well be float32 values inside the box.
    const bool is_trimmed = for_grid && file.networks.size() == 1 &&
                            std::isinf(overlap.high - overlap.low) &&
                            domain.ranges[key.first].size() >= kFewestFloatsToTrim;
    if (is_trimmed || overlap.is_contradictory || static_cast<float>(number) != key.second) {
      stand_ins.erase(key);
    }
  }
  return stand_ins;
}

}  // namespace

void round_real_bounds(Vnnlib& file, bool for_grid) {
  file.stand_ins = find_stand_ins(file, for_grid);
  for_each_bound(file.assertions.formula, [&](const RealBound& bound, Comparison& comparison) {
    float end = bound.nearest();
    if (end == bound.end) return;
    if (!bound.admits(end) && !file.stand_ins.contains(bound.key())) {
      end = std::nextafter(end, bound.is_lower ? HUGE_VALF : -HUGE_VALF);
    }
    comparison.offset = bound.is_lower ? end + 0.0 : 0.0 - end;
    comparison.strict = false;
  });
  for (double& spread : file.assertions.spread) {
    spread = std::max<double>(spread, static_cast<float>(spread));
  }
}

}  // namespace bnn
