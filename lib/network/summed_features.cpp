#include "lib/network/summed_features.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "lib/base/error.hpp"

namespace bnn {
namespace {

SumScale scale_of_feature(const Progression& steps, Interval range) {
  const double magnitude =
      std::max(std::fabs(steps.at(range.low)), std::fabs(steps.at(range.high)));
  const double grain = std::min(grain_of(steps.start), grain_of(steps.step));
  const bool is_exact = sums_exactly(magnitude, grain);
  return {
      .reach = range,
      .step = steps.step,
      .offset = {steps.start},
      .error = is_exact ? 0 : 2 * kRoundoff * magnitude,  // of rounding the decimal
      .terms = {
          .count = 1, .magnitude = magnitude, .largest = magnitude, .grain = is_exact ? grain : 0}};
}

}  // namespace

std::vector<Element> with_features_as_sums(Lowering& lowering, std::vector<Element> elements) {
  const InputDomain& domain = lowering.domain;
  const Functions& functions = lowering.functions;
  if (domain.kind != InputDomain::Kind::Steps) return elements;
  IntegerSum sum{{.fan_in = 1}};
  for (Element& element : elements) {
    if (element.preactivation != kRawInputs || functions.is_constant(element.function) ||
        !functions.is_affine(element.function))
      continue;
    const Unit input = element.index;
    const Interval range = domain.ranges[input];
    if (range.high > kLargestUnitValue) {
      fail("it sums feature {}, which has {} values; the limit is 2^20, so give it a larger step",
           input, range.size());
    }
    lowering.reach_of_unit.resize(lowering.network.unit_count);
    lowering.reach_of_unit[input] = lowering.reaches.number({range, 1});
    element.preactivation = static_cast<std::int32_t>(lowering.preactivations.size());
    element.index = static_cast<std::int32_t>(sum.results.size());
    sum.layer.patches.push_back(input);
    sum.results.push_back(
        {element.index, 0, sum.scales.number(scale_of_feature(domain.steps[input], range))});
  }
  if (sum.results.empty()) return elements;
  WeightRows one;
  one.add(std::array<std::int64_t, 1>{1});
  sum.layer.weights = std::move(one).finish(1);
  lowering.preactivations.push_back({{"input", "input"}, std::move(sum)});
  return elements;
}

}  // namespace bnn
