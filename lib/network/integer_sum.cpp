// Two things keep a float sum from being a function of its integer sum. The fits of weights and
// levels may miss, which is measured here and holds for the interpreter too. And a runtime rounds.
#include "lib/network/integer_sum.hpp"

#include <map>
#include <numeric>

#include "lib/base/control.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

struct WeightTotals {
  std::int64_t positive = 0;
  std::int64_t negative = 0;
  std::int64_t count = 0;  // of those that are not zero
  std::int64_t divisor = 0;
};

WeightTotals total_signs(std::span<const std::int16_t> weights) {
  int sum = 0;
  int count = 0;
  for (const int weight : weights) {
    sum += weight;
    count += std::abs(weight);
  }
  return {(count + sum) / 2, (sum - count) / 2, count, count > 0 ? 1 : 0};
}

WeightTotals total_weights(WideRow row, int start, int end, const RowScale& fit) {
  if (fit.largest <= 1 && !fit.is_real) return total_signs(row.digits.subspan(start, end - start));
  WeightTotals totals;
  for (int column = start; column < end; ++column) {
    const std::int64_t weight = row[column];
    (weight > 0 ? totals.positive : totals.negative) += weight;
    totals.count += weight != 0 || fit.is_real ? 1 : 0;
    if (totals.divisor != 1) totals.divisor = std::gcd(totals.divisor, weight);
  }
  return totals;
}

double product_error(double a, double b) { return std::fabs(std::fma(a, b, -(a * b))); }

class UnitSum {
 public:
  UnitSum(const SumInstruction& sum, Feed feed) : sum_(sum), feed_(std::move(feed)) {}

  IntegerSum run(std::span<const float> weights, std::int32_t first_weight) && {
    constexpr int kLargestFanIn = 1 << 22;
    const int fan_in = sum_.patches.fan_in;
    if (fan_in > kLargestFanIn) fail("it sums {} terms; the limit is {}", fan_in, kLargestFanIn);
    result_.layer.fan_in = fan_in;
    read_patches();
    fit_weights(weights);
    if (first_weight >= 0) allow_flips(first_weight);

    Memo<std::array<int, 2>, int> scales;
    result_.results.resize(static_cast<std::size_t>(sum_.patches_per_group()) * sum_.rows);
    for (int element = 0; element < result_.results.size(); ++element) {
      const SumInstruction::Position at = sum_.position(element);
      const int pattern = pattern_of_patch_[at.patch];
      const int scale = scales.get({pattern, at.row}, [&] {
        return result_.scales.number(measure(patterns_[pattern], at.row));
      });
      result_.results[element] = {at.patch, at.row, scale};
    }
    return std::move(result_);
  }

 private:
  // Neighbouring columns whose signals are alike.
  struct Run {
    int kind = 0;
    int end = 0;
    auto operator<=>(const Run&) const = default;
  };

  void read_patches() {
    result_.layer.patches.reserve(sum_.patches.cells.size());
    const int padding = feed_.signals.number({});
    std::map<std::vector<Run>, int> numbers;
    std::vector<Run> runs;
    for (int patch = 0; patch < sum_.patches.count(); ++patch) {
      runs.clear();
      for (const int cell : sum_.patches.at(patch)) {
        result_.layer.patches.push_back(cell == kNoCell ? kPadding : feed_.units[cell]);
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

  std::vector<double> column_sizes() const {
    std::vector<double> sizes(sum_.patches.fan_in, std::fabs(feed_.quantum));
    for (const std::vector<Run>& runs : patterns_) {
      int column = 0;
      for (const Run& run : runs) {
        for (; column < run.end; ++column)
          sizes[column] = std::max(sizes[column], feed_.signals[run.kind].magnitude);
      }
    }
    return sizes;
  }

  void fit_weights(std::span<const float> weights) {
    const std::vector<double> sizes = column_sizes();
    std::vector<std::int64_t> integers(sizes.size());
    WeightRows rows;
    for (std::size_t row = 0; row < sum_.rows; ++row) {
      throw_if_stopped();
      const std::span<const float> floats = weights.subspan(row * sizes.size(), sizes.size());
      const RowScale& fit = fits_.emplace_back(fit_row(floats, sizes, integers));
      rows.add(integers);
      result_.layer.has_real_weights |= fit.is_real;
      Fingerprint& spelling = spellings_.emplace_back();
      for (std::size_t i = 0; fit.miss > 0 && i < floats.size(); ++i) spelling.add(floats[i]);
    }
    result_.layer.weights = std::move(rows).finish(sum_.patches.fan_in);
  }

  // A layer is binary if all of its rows are. Negating a signal must give a whole unit again.
  void allow_flips(std::int32_t first_weight) {
    if (std::ranges::any_of(fits_,
                            [](const RowScale& fit) { return fit.largest > 1 || fit.is_real; }))
      return;
    std::optional<double> offset;
    bool is_whole = true;
    for (std::size_t element = 0; element < feed_.units.size(); ++element) {
      const double own = feed_.signals[feed_.kinds[element]].offset;
      if (feed_.units[element] != kPadding && !offset) offset = own;
      is_whole = is_whole && own == (feed_.units[element] == kPadding ? 0 : *offset);
    }
    const double pivot = 2 * offset.value_or(0) / feed_.quantum;
    if (!is_whole || pivot != std::round(pivot) || std::fabs(pivot) > kLargestUnitValue) {
      fail(
          "the values that it reads are not evenly spaced around 0, so its weights cannot be "
          "flipped exactly; drop --weight-flips");
    }
    for (int row = 0; row < sum_.rows; ++row)
      result_.layer.flip_rows.push_back(
          {first_weight + row * sum_.patches.fan_in, static_cast<std::int32_t>(pivot)});
  }

  SumScale measure(const std::vector<Run>& runs, int row) const;

  const SumInstruction& sum_;
  Feed feed_;
  IntegerSum result_;
  std::vector<RowScale> fits_;  // by row
  std::vector<Fingerprint> spellings_;
  std::vector<std::vector<Run>> patterns_;
  std::vector<int> pattern_of_patch_;
};

SumScale UnitSum::measure(const std::vector<Run>& runs, int row) const {
  const RowScale& fit = fits_[row];
  const WideRow weights = result_.layer.weights->row(row);
  SumScale scale{.stride = 0, .step = fit.scale * feed_.quantum, .spelling = spellings_[row]};
  SumTerms& terms = scale.terms;
  double gross = 0;
  int start = 0;
  for (const Run& run : runs) {
    Signal signal = feed_.signals[run.kind];
    if (!result_.layer.flip_rows.empty()) {
      // A flipped weight on u counts as the weight itself on -u - pivot.
      const std::int64_t pivot = result_.layer.flip_rows[row].pivot;
      const auto [low, high] = signal.reach;
      signal.reach = {std::min(low, -high - pivot), std::max(high, -low - pivot)};
      signal.stride = std::gcd(signal.stride, 2 * low + pivot);
    }
    const WeightTotals totals = total_weights(weights, start, run.end, fit);
    scale.error += fit.miss * (run.end - start) * signal.magnitude;
    start = run.end;
    if (totals.count == 0) continue;
    const double weight = totals.positive - totals.negative;
    gross += weight * std::max<std::int64_t>({-signal.reach.low, signal.reach.high, 1});
    check_size(0, gross);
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
  check_size(terms.magnitude, gross);
  scale.stride = std::max<std::int64_t>(scale.stride, 1);
  scale.error +=
      product_error(fit.scale, feed_.quantum) * std::max(-scale.reach.low, scale.reach.high);
  if (terms.count > 0) terms.grain *= fit.miss == 0 ? grain_of(fit.scale) : 0;
  // Past this spread, ExactSum itself rounds.
  if (scale.error > 0 || terms.magnitude > 0x1p70 * terms.grain)
    scale.error += 0x1p-48 * terms.magnitude;
  return scale;
}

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

IntegerSum sum_of_units(const SumInstruction& sum, std::span<const float> weights, Feed feed,
                        std::int32_t first_weight) {
  return UnitSum(sum, std::move(feed)).run(weights, first_weight);
}

void check_size(double magnitude, double gross) {
  if (!(magnitude < 0x1p126)) fail("its sum can overflow float32");
  if (!(gross < 0x1p52))
    fail("its sum needs over 52 bits in fixed point; narrow the range of its inputs");
}

}  // namespace bnn
