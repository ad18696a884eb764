// Each logit becomes a table of its float value at every reachable integer sum, so that comparing
// two logits stays exact under any scale and bias.
#include "lib/base/control.hpp"
#include "lib/base/error.hpp"
#include "lib/network/lowering.hpp"

namespace bnn {
namespace {

constexpr std::int64_t kMostScoreEntries = 1 << 25;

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
  std::span<const std::int16_t> row;
  SumScale scale;
  FunctionId function = Functions::kVariable;
  Fingerprint spelling;
};

Logit unit_logit(const Feed& feed, int index) {
  static constexpr std::int16_t kOne = 1;
  const Signal& signal = feed.signals[feed.kinds[index]];
  return {{&feed.units[index], 1},
          {&kOne, 1},
          {signal.reach,
           std::max<std::int64_t>(signal.stride, 1),
           feed.quantum,
           {signal.offset},
           signal.noise}};
}

class HeadMaker {
 public:
  HeadMaker(Lowering& lowering, int fan_in) : lowering_(lowering), weights_{0, fan_in} {}

  void add(const Logit& logit) {
    Layer& head = lowering_.network.head;
    const int score = negated_.number({scales_.number(logit.scale), logit.function},
                                      [&] { return add_score(logit); });
    const int sign = negated_.results()[score] ? -1 : 1;
    const int patch = patches_.number(logit.patch.data());
    if (head.patches.size() == static_cast<std::size_t>(patch) * weights_.columns) {
      head.patches.insert(head.patches.end(), logit.patch.begin(), logit.patch.end());
      head.patches.resize((patch + std::size_t{1}) * weights_.columns, kPadding);
    }
    const int row = rows_.number({logit.row.data(), sign});
    if (row == weights_.rows) {
      for (const int weight : logit.row) weights_.values.push_back(sign * weight);
      weights_.values.resize(static_cast<std::size_t>(++weights_.rows) * weights_.columns);
    }
    lowering_.effort.spend(weights_.columns / 4);
    head.neurons.push_back({patch, row, score});
  }

  void finish() && {
    Layer& head = lowering_.network.head;
    head.fan_in = weights_.columns;
    head.first_unit = lowering_.network.unit_count;
    head.weights = std::make_shared<const Weights>(std::move(weights_));
  }

 private:
  struct Row {
    const std::int16_t* weights = nullptr;
    std::intptr_t sign = 1;
  };

  bool add_score(const Logit& logit) {
    entries_ += (logit.scale.reach.size() - 1) / logit.scale.stride + 1;
    if (entries_ > kMostScoreEntries) {
      fail("the outputs take over {} values; give the last layer's inputs one scale and few levels",
           kMostScoreEntries);
    }
    Transfer transfer(lowering_.functions, logit.function, lowering_.effort);
    const bool widens = lowering_.knife_edges == KnifeEdges::All;
    const Axis axis =
        logit.scale.axis(lowering_.functions.folding(logit.function), lowering_.knife_edges);
    Table table = tabulate(transfer, axis, widens ? Widen::Everything : Widen::Nothing);
    table.score.spelling = logit.spelling;
    lowering_.network.scores.push_back(std::move(table.score));
    return table.negated;
  }

  Lowering& lowering_;
  Weights weights_;
  Numbering<const Unit*> patches_;
  Numbering<Row> rows_;
  Numbering<SumScale> scales_;
  Memo<std::array<int, 2>, bool> negated_;  // numbered like the scores
  std::int64_t entries_ = 0;
};

}  // namespace

void add_head(Lowering& lowering, std::span<const Element> logits) {
  std::vector<Element> others;
  int fan_in = 1;
  for (const Element& logit : logits) {
    const Stage& stage = lowering.stages[logit.stage];
    if (stage.sum) {
      fan_in = std::max(fan_in, stage.sum->layer().fan_in);
      lowering.network.head.name = stage.origin.name;
    } else {
      others.push_back(logit);
    }
  }
  const Feed feed = add_units(lowering, others);
  HeadMaker maker(lowering, fan_in);
  int next_other = 0;
  for (const Element& logit : logits) {
    throw_if_stopped();
    std::optional<IntegerSum>& sum = lowering.stages[logit.stage].sum;
    if (!sum) {
      Logit unit = unit_logit(feed, next_other++);
      unit.spelling = sum_spelling(lowering, logit, unit.scale);
      maker.add(unit);
      continue;
    }
    const auto position = sum->position(logit.index);
    const SumScale scale = sum->scale(sum->scale_number(position));
    maker.add({sum->layer().patch(position.patch), sum->layer().weights->row(position.row), scale,
               logit.function, sum_spelling(lowering, logit, scale)});
  }
  std::move(maker).finish();
}

}  // namespace bnn
