#include "lib/compile/input_sum_circuit.hpp"

#include <algorithm>
#include <cmath>

#include "lib/base/error.hpp"

namespace bnn {
namespace {

// A power of two that brings the terms to integers which float32 adds without error.
double sum_scale(const InputDomain& domain, const Comparison& comparison) {
  double size = std::max(std::fabs(comparison.offset), 1.0);
  for (const Summand& summand : comparison.sum) {
    const int input = summand.input.index;
    size += std::max(std::fabs(domain.to_float(input, domain.ranges[input].low)),
                     std::fabs(domain.to_float(input, domain.ranges[input].high)));
  }
  if (size > 1e30)
    fail("line {} of the property: each input of a sum needs a lower and an upper bound; add them",
         comparison.line);
  return std::ldexp(1, 21 - std::ilogb(size));
}

// The summand at the worst or the best end of its cell, in units of the scale.
Value scaled_end(Builder& builder, const InputDomain& domain, const FreeInput& input,
                 const Summand& summand, double scale, bool best) {
  const auto end_of = [&](std::int64_t state) {
    const Interval cell = input.cells.cell(state);
    const bool high = best == (summand.sign > 0);
    const double end = scale * domain.to_float(input.cells.input, high ? cell.high : cell.low);
    return static_cast<std::int64_t>(high ? std::ceil(end) : std::floor(end));
  };
  Value value{end_of(0)};
  for (std::int64_t state = 1; state < input.cells.state_count(); ++state) {
    const Lit reached =
        builder.at_least(input.values[summand.input.side], input.cells.cell(state).low);
    add_multiple(value, {0, {{reached, 1}}}, end_of(state) - end_of(state - 1));
  }
  return value;
}

}  // namespace

void add_summed_uses(const InputDomain& domain, const Comparison& comparison,
                     std::vector<InputUse>& uses) {
  for (const Summand& summand : comparison.sum) {
    InputUse& use = uses[summand.input.index];
    const Interval range = domain.ranges[summand.input.index];
    use.raw = use.raw || domain.kind != InputDomain::Kind::Floats;
    // The two ends are cells of their own, so that an equation can surely hold.
    use.cuts.insert(use.cuts.end(), {range.low + 1, range.high});
  }
}

Truth sum_meets_bound(Builder& builder, const InputDomain& domain, const Comparison& comparison,
                      const std::vector<FreeInput>& inputs) {
  const bool is_exact = domain.kind == InputDomain::Kind::Integers;
  const double scale = is_exact ? 1 : sum_scale(domain, comparison);
  const double offset = std::clamp(scale * comparison.offset, -0x1p60, 0x1p60);
  const auto bound =
      static_cast<std::int64_t>(comparison.strict ? std::floor(offset) + 1 : std::ceil(offset));
  const auto reaches = [&](bool best, std::int64_t least) {
    Value sum;
    for (const Summand& summand : comparison.sum) {
      const FreeInput& input = inputs[summand.input.index];
      add_multiple(sum,
                   is_exact ? input.values[summand.input.side]
                            : scaled_end(builder, domain, input, summand, scale, best),
                   summand.sign);
    }
    return builder.at_least(std::move(sum.terms), least - sum.base);
  };
  const Lit must = reaches(false, bound);
  if (is_exact) return Truth::of(must);
  // Rounding each term and each partial sum to float32 loses less than a unit.
  const Truth truth{must, reaches(true, bound - 1 - std::ssize(comparison.sum))};
  std::string& knife_edge = builder.circuit().legend.knife_edge;
  if (!truth.is_sharp() && knife_edge.empty())
    knife_edge = fmt::format("the sum of real inputs on line {}", comparison.line);
  return truth;
}

}  // namespace bnn
