// Two things keep a float sum from being a function of its integer sum. The fits of weights and
// levels may miss, which is measured here and holds for the interpreter too. And a runtime rounds.
#include "lib/network/integer_sum.hpp"

#include <map>
#include <numeric>

#include "lib/base/error.hpp"

namespace bnn {
namespace {

struct WeightTotals {
  std::int64_t positive = 0;
  std::int64_t negative = 0;
  std::int64_t count = 0;  // of those that are not zero
  std::int64_t divisor = 0;
};

WeightTotals total_weights(std::span<const std::int16_t> weights, int largest) {
  int sum = 0;
  int magnitude = 0;
  for (const int weight : weights) {
    sum += weight;
    magnitude += std::abs(weight);
  }
  WeightTotals totals{(magnitude + std::int64_t{sum}) / 2, (sum - std::int64_t{magnitude}) / 2,
                      magnitude, magnitude > 0 ? 1 : 0};
  if (largest <= 1) return totals;
  totals.count = weights.size() - std::count(weights.begin(), weights.end(), 0);
  totals.divisor = 0;
  for (std::size_t i = 0; i < weights.size() && totals.divisor != 1; ++i) {
    totals.divisor = std::gcd(totals.divisor, weights[i]);
  }
  return totals;
}

double product_error(double a, double b) { return std::fabs(std::fma(a, b, -(a * b))); }

}  // namespace

Axis SumScale::axis(const Folding& folding, KnifeEdges knife_edges) const {
  const auto at = [*this](std::int64_t integer) {
    ExactSum sum = offset;
    sum.add_product(step, integer);
    return sum;
  };
  Axis axis{reach, stride, [at](std::int64_t integer) { return at(integer).rounded(); }};
  const SumRounding rounding(terms, error, folding, knife_edges);
  if (rounding.is_none()) return axis;
  axis.possible = [at, rounding](std::int64_t integer) {
    ExactSum low = at(integer);
    ExactSum high = low;
    const double bound = rounding.bound_at(low.high);
    low.add(-bound);
    high.add(bound);
    return Range{low.rounded(), high.rounded()};
  };
  return axis;
}

IntegerSum::IntegerSum(const SumInstruction& sum, FittedWeights weights, Feed feed)
    : sum_(&sum), rows_(std::move(weights.rows)), feed_(std::move(feed)) {
  constexpr int kLargestFanIn = 1 << 22;
  const int fan_in = sum.patches.fan_in;
  if (fan_in > kLargestFanIn) fail("it sums {} terms; the limit is {}", fan_in, kLargestFanIn);
  layer_ = {.fan_in = fan_in, .weights = std::move(weights.integers)};
  layer_.patches.reserve(sum.patches.cells.size());
  const int padding = feed_.signals.number({});
  std::map<std::vector<Run>, int> numbers;
  std::vector<Run> runs;
  for (int patch = 0; patch < sum.patches.count(); ++patch) {
    runs.clear();
    for (const int cell : sum.patches.at(patch)) {
      layer_.patches.push_back(cell == kNoCell ? kPadding : feed_.units[cell]);
      const int kind = cell == kNoCell ? padding : feed_.kinds[cell];
      if (runs.empty() || runs.back().kind != kind) {
        runs.push_back({kind, runs.empty() ? 0 : runs.back().end});
      }
      ++runs.back().end;
    }
    const auto [entry, is_new] = numbers.try_emplace(runs, patterns_.size());
    if (is_new) patterns_.push_back(runs);
    pattern_of_patch_.push_back(entry->second);
  }
}

int IntegerSum::scale_number(SumInstruction::Position position) {
  const int pattern = pattern_of_patch_[position.patch];
  return scale_numbers_.get({pattern, position.row}, [&] {
    return scales_.number(measure(patterns_[pattern], position.row));
  });
}

SumScale IntegerSum::measure(const std::vector<Run>& runs, int row) const {
  const RowScale& fit = rows_[row];
  const auto weights = layer_.weights->row(row);
  SumScale scale{.stride = 0, .step = fit.scale * feed_.quantum};
  SumTerms& terms = scale.terms;
  int start = 0;
  for (const Run& run : runs) {
    const Signal& signal = feed_.signals[run.kind];
    const auto totals = total_weights(weights.subspan(start, run.end - start), fit.largest);
    scale.error += fit.miss * (run.end - start) * signal.magnitude;
    start = run.end;
    if (totals.count == 0) continue;
    const std::int64_t weight = totals.positive - totals.negative;
    scale.reach.low += totals.positive * signal.reach.low + totals.negative * signal.reach.high;
    scale.reach.high += totals.positive * signal.reach.high + totals.negative * signal.reach.low;
    const std::int64_t stride = totals.divisor * signal.stride;
    if (stride != scale.stride && stride != 0) scale.stride = std::gcd(scale.stride, stride);
    if (signal.offset != 0) {
      scale.offset.add_product(fit.scale * signal.offset, totals.positive + totals.negative);
      scale.error += weight * product_error(fit.scale, signal.offset);
    }
    scale.error += fit.scale * weight * signal.noise;
    if (signal.magnitude == 0) continue;
    terms.count += totals.count;
    terms.magnitude += (fit.scale * weight + fit.miss * totals.count) * signal.magnitude;
    terms.largest =
        std::max(terms.largest, (fit.scale * fit.largest + fit.miss) * signal.magnitude);
    terms.grain = std::min(terms.grain, signal.grain);
  }
  if (!(terms.magnitude < 0x1p126)) fail("its sum can overflow float32");
  scale.stride = std::max<std::int64_t>(scale.stride, 1);
  scale.error +=
      product_error(fit.scale, feed_.quantum) * std::max(-scale.reach.low, scale.reach.high);
  if (terms.count > 0) terms.grain *= fit.miss == 0 ? grain_of(fit.scale) : 0;
  // Past this spread, ExactSum itself rounds.
  if (scale.error > 0 || terms.magnitude > 0x1p70 * terms.grain)
    scale.error += 0x1p-48 * terms.magnitude;

  return scale;
}

}  // namespace bnn
