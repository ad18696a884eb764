// Each logit becomes a table of its float value at every reachable integer sum, so that comparing
// two logits stays exact under any scale and bias. Where the tables would be long, the logits
// become lines of one slope instead, which are compared on the difference of their weights.
#include "lib/base/control.hpp"
#include "lib/base/error.hpp"
#include "lib/graph/layout.hpp"
#include "lib/network/nested_sum.hpp"

namespace bnn {
namespace {

constexpr std::int64_t kMostScoreEntries = 1 << 25;

std::int64_t entries_of(const SumScale& scale) {
  return (scale.reach.size() - 1) / scale.stride + 1;
}

// Up to here, a staircase between two tables costs about as much as counting their sums.
bool is_long(const IntegerSum& sum, int element) {
  return entries_of(sum.scale_of(element)) >
         std::max<std::int64_t>(1024, std::int64_t{8} * sum.layer.fan_in);
}

Score line_of(const SumScale& scale, KnifeEdges knife_edges) {
  const double error = SumRounding(scale.terms, scale.error, {}, knife_edges).bound_at(0);
  return {.lowest_sum = scale.reach.low,
          .stride = scale.stride,
          .line = Score::Line{scale.step, scale.offset.high + scale.offset.low, error,
                              entries_of(scale)}};
}

// A logit's table. One that falls is stored for the negated sum.
struct Table {
  Score score;
  bool negated = false;
};

void bound_rounding(Score& score, Transfer& transfer, const Axis& axis, Widen widen) {
  for (std::int64_t sum = axis.reach.low; sum <= axis.reach.high; sum += axis.stride) {
    const Range x =
        axis.possible ? axis.possible(sum) : range_between(axis.exact(sum), axis.exact(sum));
    const Range logit = transfer.actual(x, widen);
    if (!std::isfinite(logit.magnitude())) fail("rounding can make an output NaN or infinite");
    score.least.push_back(logit.low);
    score.most.push_back(logit.high);
  }
  if (score.least == score.exact && score.most == score.exact) score.least = score.most = {};
}

Table tabulate(Transfer& transfer, const Axis& axis, Widen widen) {
  Table table{{axis.reach.low, axis.stride}};
  Score& score = table.score;
  score.exact.reserve((axis.reach.size() - 1) / axis.stride + 1);
  for (std::int64_t sum = axis.reach.low; sum <= axis.reach.high; sum += axis.stride) {
    const float x = axis.exact(sum);
    const float logit = transfer.actual({x, x}, Widen::Nothing).low;
    if (!std::isfinite(logit)) fail("an output can be NaN or infinite");
    score.exact.push_back(logit);
  }
  if (axis.possible || widen != Widen::Nothing) bound_rounding(score, transfer, axis, widen);
  table.negated = score.exact.back() < score.exact.front();
  if (table.negated) {
    score.lowest_sum = -axis.reach.high;
    for (auto* column : {&score.exact, &score.least, &score.most}) {
      std::reverse(column->begin(), column->end());
    }
  }
  if (!std::is_sorted(score.exact.begin(), score.exact.end())) {
    fail("an output both rises and falls with its sum; export the scores before that function");
  }
  for (std::size_t i = 1, last = score.most.size() - 1; i < score.most.size(); ++i) {
    score.most[i] = std::max(score.most[i], score.most[i - 1]);
    score.least[last - i] = std::min(score.least[last - i], score.least[last - i + 1]);
  }
  return table;
}

// A logit that is no function of one sum, such as a pooled one, is a sum of a single unit.
struct Logit {
  std::span<const Unit> patch;
  WideRow row;
  SumScale scale;
  FunctionId function = Functions::kVariable;
  Fingerprint spelling;
  bool is_line = false;
  FlipRow flips;
};

Logit sum_logit(const IntegerSum& sum, int element) {
  const IntegerSum::Result result = sum.results[element];
  return {.patch = sum.layer.patch(result.patch),
          .row = sum.layer.weights->row(result.row),
          .scale = sum.scales[result.scale],
          .flips = sum.layer.flip_rows.empty() ? FlipRow{} : sum.layer.flip_rows[result.row]};
}

Logit unit_logit(const Feed& feed, int index) {
  static constexpr std::int16_t kOne = 1;
  const Signal& signal = feed.signals[feed.kinds[index]];
  return {{&feed.units[index], 1},
          {{&kOne, 1}, 1},
          {signal.reach,
           std::max<std::int64_t>(signal.stride, 1),
           feed.quantum,
           {signal.offset},
           signal.noise}};
}

class HeadMaker {
 public:
  HeadMaker(Lowering& lowering, int fan_in) : lowering_(lowering), fan_in_(fan_in) {}

  void add(const Logit& logit) {
    Layer& head = lowering_.network.head;
    const int score = negated_.number({scales_.number(logit.scale), logit.function},
                                      [&] { return add_score(logit); });
    const int sign = negated_.results()[score] ? -1 : 1;
    const int patch = patches_.number(logit.patch.data());
    if (head.patches.size() == static_cast<std::size_t>(patch) * fan_in_) {
      head.patches.insert(head.patches.end(), logit.patch.begin(), logit.patch.end());
      head.patches.resize((patch + std::size_t{1}) * fan_in_, kPadding);
    }
    const int row = rows_.number({logit.row.digits.data(), sign});
    if (row == weights_.size()) {
      std::vector<std::int64_t> weights(logit.row.columns);
      for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = sign * logit.row[i];
      weights_.add(weights);
      if (lowering_.signs == Signs::Flipping) head.flip_rows.push_back(logit.flips);
    }
    lowering_.effort.spend(fan_in_ / 4);
    head.neurons.push_back({patch, row, score});
  }

  void finish() && {
    Layer& head = lowering_.network.head;
    head.fan_in = fan_in_;
    head.first_unit = lowering_.network.unit_count;
    head.weights = std::move(weights_).finish(fan_in_);
  }

 private:
  struct Row {
    const std::int16_t* weights = nullptr;
    std::intptr_t sign = 1;
  };

  bool add_score(const Logit& logit) {
    if (logit.is_line) {
      lowering_.network.scores.push_back(line_of(logit.scale, lowering_.knife_edges));
      lowering_.network.scores.back().spelling = logit.spelling;
      return false;
    }
    entries_ += entries_of(logit.scale);
    if (entries_ > kMostScoreEntries) {
      fail(
          "the outputs take over {} values and are not affine in their sums; export the scores "
          "before their last function",
          kMostScoreEntries);
    }
    Transfer transfer(lowering_.functions, logit.function, true, lowering_.effort);
    const bool widens = lowering_.knife_edges == KnifeEdges::All;
    const Axis axis =
        logit.scale.axis(lowering_.functions.folding(logit.function), lowering_.knife_edges);
    Table table = tabulate(transfer, axis, widens ? Widen::Everything : Widen::Nothing);
    table.score.spelling = logit.spelling;
    lowering_.network.scores.push_back(std::move(table.score));
    return table.negated;
  }

  Lowering& lowering_;
  int fan_in_;
  WeightRows weights_;
  Numbering<const Unit*> patches_;
  Numbering<Row> rows_;
  Numbering<SumScale> scales_;
  Memo<std::array<int, 2>, bool> negated_;  // numbered like the scores
  std::int64_t entries_ = 0;
};

void add_lines(Lowering& lowering, std::span<const Element> logits) {
  const SumInstruction each{.patches = {1, progression(0, std::ssize(logits))}, .rows = 1};
  const IntegerSum sum = sum_of_sums(lowering, each, std::array{1.0F}, logits, Nesting::Scores);
  HeadMaker maker(lowering, sum.layer.fan_in);
  for (int index = 0; index < logits.size(); ++index) {
    Logit logit = sum_logit(sum, index);
    logit.spelling.add(logit.scale);
    logit.is_line = true;
    maker.add(logit);
  }
  std::move(maker).finish();
}

void add_tables(Lowering& lowering, std::span<const Element> logits) {
  // Steps are left to bisection where a table would be very long, or would rise and fall.
  const auto tabulated_sum = [&](const Element& logit) -> const IntegerSum* {
    constexpr std::int64_t kLongestSteppedTable = 1 << 16;
    const std::optional<IntegerSum>& sum = lowering.preactivations[logit.preactivation].sum;
    const Functions& functions = lowering.functions;
    if (!sum || !functions.has_step(logit.function)) return sum ? &*sum : nullptr;
    const auto [rises, falls] = functions.trend(logit.function);
    const bool is_unit = entries_of(sum->scale_of(logit.index)) > kLongestSteppedTable ||
                         (rises && falls && functions.saturates(logit.function));
    return is_unit ? nullptr : &*sum;
  };
  std::vector<Element> others;
  int fan_in = 1;
  for (const Element& logit : logits) {
    if (const IntegerSum* sum = tabulated_sum(logit)) {
      fan_in = std::max(fan_in, sum->layer.fan_in);
    } else {
      others.push_back(logit);
    }
  }
  const Feed feed = add_units(lowering, others);
  HeadMaker maker(lowering, fan_in);
  int next_other = 0;
  for (const Element& element : logits) {
    throw_if_stopped();
    const IntegerSum* sum = tabulated_sum(element);
    Logit logit = sum != nullptr ? sum_logit(*sum, element.index) : unit_logit(feed, next_other++);
    if (sum != nullptr) logit.function = element.function;
    logit.spelling = sum_spelling(lowering, element, logit.scale);
    maker.add(logit);
  }
  std::move(maker).finish();
}

}  // namespace

void add_head(Lowering& lowering, std::span<const Element> logits) {
  Layer& head = lowering.network.head;
  bool any_long = false, all_affine = true;
  for (const Element& logit : logits) {
    const Preactivation& preactivation = lowering.preactivations[logit.preactivation];
    if (!preactivation.sum) continue;
    head.name = preactivation.origin.name;
    head.has_real_weights |= preactivation.sum->layer.has_real_weights;
    any_long = any_long || is_long(*preactivation.sum, logit.index);
    all_affine = all_affine && preactivation.sum->layer.flip_rows.empty() &&
                 lowering.functions.is_affine(logit.function);
  }
  any_long&& all_affine ? add_lines(lowering, logits) : add_tables(lowering, logits);
}

}  // namespace bnn
