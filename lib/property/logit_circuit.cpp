#include "lib/property/logit_circuit.hpp"

#include <limits>

#include "lib/base/error.hpp"

namespace bnn {
namespace {

const Score kZeroScore{0, 1, {0.0F}, {}, {}};

// The entries of a score's table whose sums lie in a range.
struct ScoreWindow {
  ScoreWindow(const Score& of, const std::vector<float>& chosen, Interval sums)
      : score(of), table(chosen.empty() ? of.exact : chosen) {
    const Interval all{0, std::ssize(table) - 1};
    entries = {all.nearest((sums.low - score.lowest_sum) / score.stride),
               all.nearest((sums.high - score.lowest_sum + score.stride - 1) / score.stride)};
  }
  std::int64_t sum(std::int64_t entry) const { return score.lowest_sum + entry * score.stride; }

  const Score& score;
  const std::vector<float>& table;
  Interval entries;
};

std::int16_t checked_weight(int weight) {
  if (std::abs(weight) > std::numeric_limits<std::int16_t>::max()) {
    fail("the last layer reads one neuron with a combined weight of {}, which is too large",
         weight);
  }
  return static_cast<std::int16_t>(weight);
}

}  // namespace

LogitGates::LogitGates(Builder& builder, std::vector<NetworkCopy> copies, bool exact_edges)
    : builder_(builder),
      copies_(std::move(copies)),
      exact_edges_(exact_edges),
      weights_(std::make_shared<Weights>()) {
  // One column for each unit that a logit reads, so that any two rows can be subtracted.
  std::vector<const Value*> values;
  std::vector<std::vector<int>> columns;
  for (const NetworkCopy& copy : copies_) {
    std::vector<int>& column_of = columns.emplace_back(copy.units.size(), -1);
    for (const Unit unit : copy.network->head.patches) {
      if (unit == kPadding || column_of[unit] >= 0) continue;
      column_of[unit] = static_cast<int>(values.size());
      values.push_back(&copy.units[unit]);
    }
  }
  const auto add_row = [&](const Score& score) {
    scores_.push_back(&score);
    weights_->values.resize(++weights_->rows * values.size());
    return weights_->values.end() - std::ssize(values);
  };
  weights_->columns = static_cast<int>(values.size());
  for (int copy = 0; copy < copies_.size(); ++copy) {
    const Network& network = *copies_[copy].network;
    for (const Neuron& neuron : network.head.neurons) {
      const auto row = add_row(network.scores[neuron.activation]);
      const std::span<const Unit> patch = network.head.patch(neuron.patch);
      const std::span<const std::int16_t> weights = network.head.weights->row(neuron.row);
      for (int i = 0; i < patch.size(); ++i) {
        if (patch[i] == kPadding) continue;
        std::int16_t& weight = row[columns[copy][patch[i]]];
        weight = checked_weight(weight + weights[i]);
      }
    }
  }
  add_row(kZeroScore);
  sums_.emplace(std::move(values), weights_);
  for (int row = 0; row < weights_->rows; ++row) ranges_.push_back(sums_->range(row));
}

Lit LogitGates::difference_at_least(int left, int right, std::int64_t bound) {
  if (left > right) return ~difference_at_least(right, left, 1 - bound);
  int row = left;
  if (scores_[right] != &kZeroScore) {
    const auto [entry, is_new] = difference_rows_.try_emplace({left, right}, weights_->rows);
    row = entry->second;
    if (is_new) {
      for (int column = 0; column < weights_->columns; ++column) {
        weights_->values.push_back(
            checked_weight(weights_->row(left)[column] - weights_->row(right)[column]));
      }
      ++weights_->rows;
    }
  }
  const auto [entry, is_new] = thresholds_.try_emplace({row, bound});
  if (is_new) entry->second = builder_.at_least(*sums_, row, bound);
  return entry->second;
}

Lit LogitGates::compare(int left, Table left_table, int right, Table right_table, double offset,
                        bool strict) {
  const ScoreWindow a(*scores_[left], scores_[left]->*left_table, ranges_[left]);
  const ScoreWindow b(*scores_[right], scores_[right]->*right_table, ranges_[right]);
  // Once the right sum reaches `first`, the left one must reach `second`.
  std::vector<std::pair<std::int64_t, std::int64_t>> stairs;
  std::optional<std::int64_t> least_true, most_false;
  std::int64_t needed = a.entries.low;
  for (std::int64_t entry = b.entries.low; entry <= b.entries.high; ++entry) {
    const std::int64_t before = needed;
    while (needed <= a.entries.high && !leads_by(a.table[needed], b.table[entry], offset, strict)) {
      ++needed;
    }
    if (needed != before) stairs.emplace_back(b.sum(entry), a.sum(needed));
    const std::int64_t gap = a.sum(needed) - b.sum(entry);
    if (needed <= a.entries.high) least_true = std::min(least_true.value_or(gap), gap);
    const std::int64_t short_gap = gap - a.score.stride;
    if (needed > a.entries.low) most_false = std::max(most_false.value_or(short_gap), short_gap);
  }
  if (!least_true || !most_false) return Lit::constant(least_true.has_value());
  if (*most_false < *least_true) return difference_at_least(left, right, *least_true);

  const int zero = static_cast<int>(scores_.size()) - 1;
  std::vector<Lit> steps;
  for (const auto& [right_sum, left_sum] : stairs) {
    const Lit reached = difference_at_least(right, zero, right_sum);
    steps.push_back(builder_.any({~reached, difference_at_least(left, zero, left_sum)}));
  }
  return builder_.all(steps);
}

Lit LogitGates::leads(std::optional<int> left_logit, std::optional<int> right_logit, double offset,
                      bool strict) {
  const int zero = static_cast<int>(scores_.size()) - 1;
  const int left = left_logit.value_or(zero);
  const int right = right_logit.value_or(zero);
  if (left == right) return Lit::constant(leads_by(0, 0, offset, strict));
  if (left > right) return ~leads(right, left, -offset, !strict);
  const auto [entry, is_new] = known_.try_emplace({left, right, offset, strict});
  if (!is_new) return entry->second;

  const auto exact = [&] {
    return compare(left, &Score::exact, right, &Score::exact, offset, strict);
  };
  if (scores_[left]->least.empty() && scores_[right]->least.empty()) return entry->second = exact();
  const Lit may = compare(left, &Score::most, right, &Score::least, offset, strict);
  const Lit must = compare(left, &Score::least, right, &Score::most, offset, strict);
  const std::string name = fmt::format("output {} of '{}'", left, copies_[0].network->head.name);
  if (!exact_edges_) return entry->second = builder_.add_edge(name, may, must);
  std::string& exact_edge = builder_.circuit().legend.exact_edge;
  if (may != must && exact_edge.empty()) exact_edge = name;
  return entry->second = exact();
}

}  // namespace bnn
