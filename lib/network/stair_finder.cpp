#include "lib/network/stair_finder.hpp"

#include "lib/base/control.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

constexpr int kMostTreads = 4096;

[[noreturn]] void refuse_stepless(const Lowering& lowering, FunctionId function) {
  std::string bend = "a pool";
  for (const FunctionId part : lowering.functions.parts(function)) {
    if (lowering.bends.contains(part)) bend = lowering.bends.at(part);
  }
  if (bend == "Abs") bend += " (as in XNOR-Net's activation scale)";
  fail(
      "that has no step: it goes through {}, which is not affine either; put Sign or a quantizer "
      "after it",
      bend);
}

// Between two values of a grid, a monotone function stays between its values there.
double largest_rise(const Functions& functions, FunctionId function, const Stairs& stairs) {
  const Functions::Trend trend = functions.trend(function);
  if (functions.has_step(function) || (trend.rises && trend.falls))
    fail("that cannot be bounded between two values of a grid");
  double largest = 0;
  for (std::size_t i = 1; i < stairs.levels.size(); ++i)
    largest = std::max(largest, double{stairs.levels[i]} - stairs.levels[i - 1]);
  return largest;
}

}  // namespace

StairFinder::StairFinder(Lowering& lowering)
    : lowering_(lowering), all_inputs_(lowering.domain.ranges[0]) {
  for (const Interval& range : lowering.domain.ranges) {
    all_inputs_ = {std::min(all_inputs_.low, range.low), std::max(all_inputs_.high, range.high)};
  }
}

int StairFinder::find(const Element& element) try {
  return element.preactivation == kRawInputs ? find_for_input(element) : find_for_sum(element);
} catch (const Error& error) {
  if (element.preactivation == kRawInputs)
    fail("it reads input {}, and {}", element.index, error.what());
  fail("it reads the activation of {}, and {}",
       lowering_.preactivations[element.preactivation].origin.label(), error.what());
}

Stairs StairFinder::search(const Element& element, const Axis& axis, int most_treads) {
  throw_if_stopped();
  Transfer transfer(lowering_.functions, element.function, element.preactivation != kRawInputs,
                    lowering_.effort);
  const bool widens = lowering_.knife_edges == KnifeEdges::All;
  return find_stairs(transfer, axis, widens ? Widen::BeforeSteps : Widen::Nothing, most_treads);
}

int StairFinder::find_for_input(const Element& element) {
  const InputDomain& domain = lowering_.domain;
  const int input = element.index;
  Key key{.function = element.function, .reach = domain.ranges[input]};
  int most_treads = kMostTreads;
  if (domain.kind == InputDomain::Kind::Grid) {
    key.source = grids_.try_emplace(domain.grid[input], grids_.size()).first->second;
    most_treads = kLargestUnitValue;
  } else if (domain.kind == InputDomain::Kind::Steps) {
    key.source = input;
    most_treads = kLargestUnitValue + 1;
  } else if (domain.kind == InputDomain::Kind::Integers) {
    key.scaling = {domain.divide[input], domain.mean[input], domain.deviation[input]};
    most_treads = kLargestUnitValue + 1;
    // One range for all the raw pixels makes the cells of a channel alike, whatever the box.
    if (!lowering_.functions.has_step(element.function) && all_inputs_.size() <= kMostLevels) {
      key.reach = all_inputs_;
    }
  }
  return stairs_.number(key, [&] {
    const Axis axis{key.reach, 1, [&](InputValue value) { return domain.to_float(input, value); }};
    Stairs stairs = search(element, axis, most_treads);
    stairs.spelling = lowering_.functions.spelling(element.function).add(key.scaling);
    if (domain.covers) stairs.between = largest_rise(lowering_.functions, element.function, stairs);
    return stairs;
  });
}

int StairFinder::find_for_sum(const Element& element) {
  const IntegerSum& sum = *lowering_.preactivations[element.preactivation].sum;
  const int scale = sum.results[element.index].scale;
  return stairs_.number({element.function, element.preactivation, scale}, [&] {
    const Functions& functions = lowering_.functions;
    if (!functions.has_step(element.function) && !functions.saturates(element.function)) {
      refuse_stepless(lowering_, element.function);
    }
    const Axis axis =
        sum.scales[scale].axis(functions.folding(element.function), lowering_.knife_edges);
    Stairs stairs = search(element, axis, kMostTreads);
    stairs.spelling = sum_spelling(lowering_, element, sum.scales[scale]);
    if (stairs.levels.size() > kMostLevels) {
      fail("that has {} levels; the limit is {}", stairs.levels.size(), kMostLevels);
    }
    return stairs;
  });
}

}  // namespace bnn
