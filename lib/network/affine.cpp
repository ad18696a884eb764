#include "lib/network/affine.hpp"

#include <algorithm>
#include <cmath>

namespace bnn {
namespace {

// How many roundings stand for an operation. A factor may come by way of its reciprocal, and the
// formulas of a batch norm differ in a few last bits, as in transfer.cpp.
constexpr int kFactorRoundings = 2, kBatchNormRoundings = 8;

// Its rounding error exceeds whatever underflow can lose.
constexpr double kTiny = 0x1p-100;

void settle(SumTerms& terms, KnifeEdges knife_edges) {
  check_size(terms.magnitude, 0);
  if (!sums_exactly(terms.magnitude, terms.grain)) {
    terms.grain = 0;
    terms.magnitude += kTiny;
  } else if (knife_edges != KnifeEdges::All) {
    terms.count = 0;  // nothing that follows is folded into it
  }
}

void multiply(Affine& line, double factor, double grain) {
  line.slope *= factor;
  line.offset *= factor;
  line.error *= std::fabs(factor);
  line.terms.magnitude *= std::fabs(factor);
  line.terms.grain = line.terms.magnitude == 0 ? kInfinity : line.terms.grain * grain;
  line.terms.count += kFactorRoundings;
}

void extend(Affine& line, const Functions& functions, FunctionId part) {
  const auto [a, b, c] = functions.operands(part);
  const Op op = functions.op(part);
  const double number = functions.value(functions.is_constant(a) ? a : b);
  if (op == Op::Mul) return multiply(line, number, grain_of(number));
  if (op == Op::Div)
    return multiply(line, 1 / number,
                    grain_of(number) == std::fabs(number) ? grain_of(1 / number) : 0);
  if (op == Op::Sub && functions.is_constant(a)) multiply(line, -1, 1);
  line.offset += op == Op::Sub && functions.is_constant(b) ? -number : number;
  const double doubt = op == Op::Shift ? functions.value(c) : 0;
  line.terms.magnitude += std::max(std::fabs(number), doubt);
  line.terms.grain = doubt != 0 ? 0 : std::min(line.terms.grain, grain_of(number));
  line.terms.count += doubt != 0 ? kBatchNormRoundings : 1;
}

}  // namespace

Affine affine_in_unit(const Signal& signal, double quantum) {
  const bool has_unit = signal.reach != Interval{};
  Affine line{has_unit ? quantum : 0, signal.offset, signal.noise};
  // What scales a step may round otherwise too.
  line.terms = {.count = kBatchNormRoundings,
                .magnitude = signal.magnitude,
                .grain = std::min({signal.grain, grain_of(line.slope), grain_of(line.offset)})};
  line.spelling.add(signal).add(line.slope);
  return line;
}

Affine affine_in_sum(const Lowering& lowering, const Element& element) {
  const SumScale& scale =
      lowering.preactivations[element.preactivation].sum->scale_of(element.index);
  Affine line{scale.step, scale.offset.high + scale.offset.low, scale.error, scale.terms,
              sum_spelling(lowering, element, scale)};
  line.terms.count += 1;
  line.terms.grain = std::min(
      {line.terms.grain, grain_of(line.slope), scale.offset.low == 0 ? grain_of(line.offset) : 0});
  settle(line.terms, lowering.knife_edges);
  for (const FunctionId part : lowering.functions.parts(element.function)) {
    if (!lowering.functions.is_operation(part)) continue;
    extend(line, lowering.functions, part);
    settle(line.terms, lowering.knife_edges);
  }
  return line;
}

}  // namespace bnn
