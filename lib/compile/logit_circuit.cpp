#include "lib/compile/logit_circuit.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "lib/base/bisection.hpp"
#include "lib/base/control.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

const Score kZeroScore{0, 1, {0.0F}};

std::int16_t checked_weight(int weight) {
  if (std::abs(weight) > std::numeric_limits<std::int16_t>::max()) {
    fail("the last layer reads one neuron with a combined weight of {}, which is too large",
         weight);
  }
  return static_cast<std::int16_t>(weight);
}

// With the rounding of Score::possible, so that what a gate is sure of, replay is too.
double line_error(const Score& score) {
  if (score.is_exact()) return 0;
  return score.line->error +
         0x1p-23 * hull(score.possible(0), score.possible(score.size() - 1)).magnitude();
}

bool have_equal_heads(const Network& first, const Network& second) {
  const Layer &one = first.head, &two = second.head;
  const auto same = [&](const Neuron& a, const Neuron& b) {
    return a.patch == b.patch && a.row == b.row &&
           first.scores[a.activation].spelling == second.scores[b.activation].spelling;
  };
  return one.patches.size() == two.patches.size() &&
         one.weights->digits->values == two.weights->digits->values &&
         std::equal(one.neurons.begin(), one.neurons.end(), two.neurons.begin(), two.neurons.end(),
                    same);
}

// The literals of the two heads' inputs that must agree for the logits to; nothing if that is not
// enough.
std::optional<std::vector<std::pair<Lit, Lit>>> unlike_literals(const NetworkCopy& first,
                                                                const NetworkCopy& second) {
  if (!first.rounds_like_others() || !have_equal_heads(*first.network, *second.network))
    return std::nullopt;
  std::vector<std::pair<Lit, Lit>> unlike;
  for (std::size_t cell = 0; cell < first.network->head.patches.size(); ++cell) {
    const Unit one = first.network->head.patches[cell], two = second.network->head.patches[cell];
    if (one == kPadding && two == kPadding) continue;
    if (one == kPadding || two == kPadding || first.highest.contains(one) ||
        second.highest.contains(two))
      return std::nullopt;
    const Value &a = first.units[one], &b = second.units[two];
    if (a.base != b.base || a.terms.size() != b.terms.size()) return std::nullopt;
    for (std::size_t i = 0; i < a.terms.size(); ++i) {
      if (a.terms[i].weight != b.terms[i].weight) return std::nullopt;
      if (a.terms[i].lit != b.terms[i].lit) unlike.emplace_back(a.terms[i].lit, b.terms[i].lit);
    }
  }
  return unlike;
}

}  // namespace

Lit logits_may_differ(Builder& builder, const NetworkCopy& first, const NetworkCopy& second) {
  const auto unlike = unlike_literals(first, second);
  if (!unlike) return kTrue;
  std::vector<Lit> differences;
  for (const auto& [a, b] : *unlike) differences.push_back(builder.xor_gate(a, b));
  return builder.any(differences);
}

Fingerprint order_identity(std::optional<int> left, std::optional<int> right, OutputOrder order) {
  Fingerprint print = Fingerprint().add(left.value_or(-1)).add(right.value_or(-1));
  // Adding 0 makes both zeros one.
  return print.add(order.offset + 0)
      .add(order.strict)
      .add(static_cast<int>(order.left))
      .add(static_cast<int>(order.right));
}

LogitGates::LogitGates(Builder& builder, std::vector<const NetworkCopy*> copies)
    : builder_(builder), copies_(std::move(copies)), weights_(std::make_shared<Weights>()) {
  if (copies_.size() == 2) {
    const auto unlike = unlike_literals(*copies_[0], *copies_[1]);
    twins_ = unlike && unlike->empty();
  }
  // One column for each value that a logit reads, so that any two rows can be subtracted.
  std::vector<Sums::Column> values;
  std::map<Sums::Column, int> columns;
  for (const NetworkCopy* copy : copies_) {
    for (int place = 0; place < copy->network->head.weights->places(); ++place) {
      for (const Unit unit : copy->network->head.patches) {
        if (unit == kPadding) continue;
        for (const Value* value : {&copy->units[unit], &copy->high(unit)}) {
          const Sums::Column column{value, place_value(place)};
          if (columns.try_emplace(column, values.size()).second) values.push_back(column);
        }
      }
    }
  }
  for (const Value& shift : copies_[0]->logit_shifts) {
    columns[{&shift}] = static_cast<int>(values.size());
    values.push_back({&shift});
  }
  weights_->columns = static_cast<int>(values.size());
  const auto add_row = [&](const NetworkCopy& copy, const Neuron& neuron, bool high) {
    weights_->values.resize((weights_->rows + 1) * values.size());
    const auto row = weights_->values.end() - std::ssize(values);
    const std::span<const Unit> patch = copy.network->head.patch(neuron.patch);
    const WideRow weights = copy.network->head.weights->row(neuron.row);
    for (int place = 0; place < weights.places(); ++place) {
      const std::span<const std::int16_t> digits = weights.place(place);
      for (int i = 0; i < patch.size(); ++i) {
        if (patch[i] == kPadding || digits[i] == 0) continue;
        const Value* value = (digits[i] > 0) == high ? &copy.high(patch[i]) : &copy.units[patch[i]];
        std::int16_t& weight = row[columns.at({value, place_value(place)})];
        weight = checked_weight(weight + digits[i]);
      }
    }
    if (!copy.logit_shifts.empty())
      row[columns.at({&copy.logit_shifts[&neuron - copy.network->head.neurons.data()]})] = 1;
    return weights_->rows++;
  };
  for (const NetworkCopy* copy : copies_) {
    for (const Neuron& neuron : copy->network->head.neurons) {
      const int low = add_row(*copy, neuron, false);
      logits_.push_back({&copy->network->scores[neuron.activation], low,
                         copy->highest.empty() ? low : add_row(*copy, neuron, true)});
    }
  }
  logits_.push_back({&kZeroScore, weights_->rows, weights_->rows});
  weights_->values.resize(++weights_->rows * values.size());
  sums_.emplace(std::move(values), weights_);
  for (Logit& logit : logits_) {
    logit.entries =
        logit.score->entries({sums_->range(logit.low_row).low, sums_->range(logit.high_row).high});
  }
}

Lit LogitGates::difference_at_least(int left_row, int right_row, std::int64_t bound,
                                    Factors factors) {
  const auto [left_factor, right_factor] = factors;
  if (left_row > right_row)
    return ~difference_at_least(right_row, left_row, 1 - bound, {right_factor, left_factor});
  int row = left_row;
  if (right_row != logits_.back().low_row) {
    const auto [entry, is_new] =
        difference_rows_.try_emplace({left_row, right_row, factors}, weights_->rows);
    row = entry->second;
    if (is_new) {
      for (int column = 0; column < weights_->columns; ++column) {
        weights_->values.push_back(checked_weight(left_factor * weights_->row(left_row)[column] -
                                                  right_factor * weights_->row(right_row)[column]));
      }
      ++weights_->rows;
    }
  }
  const auto [entry, is_new] = thresholds_.try_emplace({row, bound});
  if (is_new) entry->second = builder_.at_least(*sums_, row, bound);
  return entry->second;
}

LogitGates::Needs LogitGates::needs_in_every_reading(const Logit& left, const Logit& right,
                                                     OutputOrder order) {
  Needs needs;
  needs.reserve(right.entries.size());
  std::int64_t apart = left.entries.low;
  for (std::int64_t entry = right.entries.low; entry <= right.entries.high; ++entry) {
    const Range rival = right.score->possible(entry);
    while (apart <= left.entries.high && !order.holds_apart(left.score->possible(apart), rival))
      ++apart;
    const std::int64_t least = needs.empty() ? left.entries.low : needs.back();
    std::int64_t needed = apart;
    while (needed > least && order.must_hold(left.score->possible(needed - 1), rival)) --needed;
    needs.push_back(needed);
  }
  return needs;
}

// The order may hold wherever its opposite need not.
LogitGates::Needs LogitGates::needs_in_some_reading(const Logit& left, const Logit& right,
                                                    OutputOrder order) {
  const Needs beaten_from = needs_in_every_reading(right, left, order.opposite());
  Needs needs;
  needs.reserve(right.entries.size());
  std::int64_t passed = 0;
  for (std::int64_t entry = right.entries.low; entry <= right.entries.high; ++entry) {
    while (passed < beaten_from.size() && beaten_from[passed] <= entry) ++passed;
    needs.push_back(left.entries.low + passed);
  }
  return needs;
}

// Ever closer to the ratio of the two scales: the convergents of its continued fraction.
std::vector<LogitGates::Factors> LogitGates::factors_for(const Logit& left, int left_row,
                                                         const Logit& right, int right_row) const {
  const auto scale = [](const Score& score) {
    return (double{score.exact.back()} - score.exact.front()) /
           static_cast<double>((std::ssize(score.exact) - 1) * score.stride);
  };
  std::vector<Factors> all{{1, 1}};
  double ratio = scale(*right.score) / scale(*left.score);
  if (!std::isnormal(ratio)) return all;
  int heaviest = 1;
  for (const int row : {left_row, right_row}) {
    for (const int weight : weights_->row(row)) heaviest = std::max(heaviest, std::abs(weight));
  }
  constexpr int kLargestFactor = 1000;
  const int most =
      std::min(kLargestFactor, std::numeric_limits<std::int16_t>::max() / 2 / heaviest);
  for (Factors before{1, 0}, last{0, 1}; ratio < most + 1;
       ratio = 1 / (ratio - std::floor(ratio))) {
    const int whole = static_cast<int>(ratio);
    before = std::exchange(
        last, {whole * last.first + before.first, whole * last.second + before.second});
    if (std::max(last.first, last.second) > most) break;
    if (last.second > 0 && last != all.back()) all.push_back(last);
  }
  return all;
}

Lit LogitGates::meets(const Needs& needs, const Logit& left, int left_row, const Logit& right,
                      int right_row) {
  const auto sum_at = [](const Logit& logit, std::int64_t entry) {
    return logit.score->sum_at(entry);
  };
  std::optional<std::int64_t> least_true, most_false;
  Factors factors;
  for (const Factors& tried : factors_for(left, left_row, right, right_row)) {
    factors = tried;
    least_true = most_false = std::nullopt;
    for (std::size_t i = 0; i < needs.size(); ++i) {
      const std::int64_t gap = factors.first * sum_at(left, needs[i]) -
                               factors.second * sum_at(right, right.entries.low + i);
      if (needs[i] <= left.entries.high) least_true = std::min(least_true.value_or(gap), gap);
      const std::int64_t short_gap = gap - factors.first * left.score->stride;
      if (needs[i] > left.entries.low)
        most_false = std::max(most_false.value_or(short_gap), short_gap);
    }
    if (!least_true || !most_false) return Lit::constant(least_true.has_value());
    if (*most_false < *least_true)
      return difference_at_least(left_row, right_row, *least_true, factors);
  }
  const Lit in_band = difference_at_least(left_row, right_row, least_true.value(), factors);
  const Lit past_band = difference_at_least(left_row, right_row, most_false.value() + 1, factors);
  if (in_band == past_band) return in_band;

  const int zero = logits_.back().low_row;
  std::vector<Lit> steps;
  for (std::size_t i = 0; i < needs.size(); ++i) {
    if (needs[i] == (i == 0 ? left.entries.low : needs[i - 1])) continue;
    const Lit reached = difference_at_least(right_row, zero, sum_at(right, right.entries.low + i));
    steps.push_back(
        builder_.any({~reached, difference_at_least(left_row, zero, sum_at(left, needs[i]))}));
  }
  return builder_.all({in_band, builder_.any({past_band, builder_.all(steps)})});
}

Lit LogitGates::surely_by_gap(const Logit& left, const Logit& right, OutputOrder order) {
  const Score &one = *left.score, &two = *right.score;
  const double error = line_error(one) + line_error(two);
  const auto gap_at = [&](std::int64_t difference) {
    return one.line->slope * static_cast<double>(difference) +
           (one.line->offset - two.line->offset) - error;
  };
  const Interval differences{one.sum_at(left.entries.low) - two.sum_at(right.entries.high),
                             one.sum_at(left.entries.high) - two.sum_at(right.entries.low)};
  std::int64_t least = first_passing(
      differences, [&](std::int64_t each) { return order.holds_at_gap(gap_at(each)); });
  if (error == 0 && gap_at(least - 1) == 0 && order.must_hold({}, {})) --least;
  if (!differences.contains(least) || least == differences.low)
    return Lit::constant(least <= differences.low);
  return difference_at_least(left.low_row, right.high_row, least);
}

void LogitGates::note_windows() {
  if (std::exchange(has_noted_windows_, true)) return;
  auto logit = logits_.begin();
  for (const NetworkCopy* copy : copies_) {
    for (int number = 0; number < copy->network->head.neurons.size(); ++number, ++logit)
      builder_.circuit().legend.windows[{copy->options.index, number}] = logit->entries;
  }
}

// Each run of entries of the shorter score asks for a threshold on the other one. Against a table
// or a constant the runs are single entries. Between two lines they lose a little.
Lit LogitGates::surely_on_line(const Logit& left, const Logit& right, OutputOrder order) {
  const auto &one = left.score->line, &two = right.score->line;
  if (one && two && one->slope == two->slope && order.depends_on_gap())
    return surely_by_gap(left, right, order);
  if (left.score != &kZeroScore && right.score != &kZeroScore) note_windows();
  const auto reaches = [&](const Logit& logit, int row, std::int64_t entry) {
    if (entry <= logit.entries.low || entry > logit.entries.high)
      return Lit::constant(entry <= logit.entries.low);
    return difference_at_least(row, logits_.back().low_row, logit.score->sum_at(entry));
  };
  constexpr std::int64_t kMostRuns = 1024;  // a proof needs the plain translation's runs
  const bool runs_on_right = right.entries.size() <= left.entries.size();
  const Interval all = runs_on_right ? right.entries : left.entries;
  const std::int64_t length = (all.size() + kMostRuns - 1) / kMostRuns;
  std::vector<Lit> steps;
  for (std::int64_t first = all.low; first <= all.high; first += length) {
    const std::int64_t last = std::min(first + length - 1, all.high);
    const auto holds = [&](std::int64_t own, std::int64_t rival) {
      return order.holds_down_from(left.score->possible(own), right.score->possible(rival));
    };
    // Either the right one stays below `stop`, or the left one reaches `need`.
    const std::int64_t stop =
        runs_on_right ? first : first_passing(right.entries, [&](std::int64_t rival) {
          return !holds(first, rival);
        });
    const std::int64_t need =
        runs_on_right
            ? first_passing(left.entries, [&](std::int64_t own) { return holds(own, last); })
            : last + 1;
    const Lit stops = reaches(right, right.high_row, stop);
    steps.push_back(builder_.any({~stops, reaches(left, left.low_row, need)}));
  }
  return builder_.all(steps);
}

Truth LogitGates::compare(const Logit& left, const Logit& right, OutputOrder order) {
  if (left.score->line || right.score->line) {
    const Lit must = surely_on_line(left, right, order);
    return {must, ~surely_on_line(right, left, order.opposite())};
  }
  const Needs surely = needs_in_every_reading(left, right, order);
  const Needs possibly = needs_in_some_reading(left, right, order);
  Truth truth = Truth::of(meets(surely, left, left.low_row, right, right.high_row));
  if (surely != possibly || left.low_row != left.high_row || right.low_row != right.high_row) {
    truth.may = meets(possibly, left, left.high_row, right, right.low_row);
  }
  return truth;
}

std::vector<LogitGates::Level> LogitGates::levels(int logit, bool most) {
  const auto& [score, low_row, high_row, entries] = logits_[logit];
  std::vector<Level> all;
  for (std::int64_t entry = entries.low; entry <= entries.high; ++entry) {
    const float value = most ? score->possible(entry).high : score->possible(entry).low;
    if (all.empty()) {
      all.push_back({value, kTrue});
    } else if (value != all.back().value) {
      all.push_back({value, difference_at_least(most ? high_row : low_row, logits_.back().low_row,
                                                score->sum_at(entry))});
    }
  }
  return all;
}

std::optional<std::int64_t> LogitGates::levels_to_rank(int logit) const {
  if (twins_ || !copies_[0]->options.ranks_classes || logits_[logit].score->line)
    return std::nullopt;
  return logits_[logit].entries.size();
}

Truth LogitGates::leads(std::optional<int> left_logit, std::optional<int> right_logit,
                        OutputOrder order) {
  const int zero = static_cast<int>(logits_.size()) - 1;
  const auto number = [&](std::optional<int> logit) {
    return logit && twins_ ? *logit % (zero / 2) : logit.value_or(zero);
  };
  const int first = number(left_logit), second = number(right_logit);
  if (first == second && order.left == order.right)
    return Truth::of(Lit::constant(leads_by(0, 0, order.offset, order.strict)));
  if (first > second) return ~leads(right_logit, left_logit, order.opposite());
  const auto [entry, is_new] = known_.try_emplace({first, second, order});
  if (!is_new) return entry->second;
  throw_if_stopped();
  Truth truth = compare(logits_[first], logits_[second], order);
  if (truth.is_sharp()) return entry->second = truth;

  const Layer& head = copies_[0]->network->head;
  const int count = static_cast<int>(head.neurons.size());
  const std::string name =
      outputs_name(head, first % count, right_logit ? std::optional(second % count) : std::nullopt);
  std::string& knife_edge = builder_.circuit().legend.knife_edge;
  if (knife_edge.empty()) knife_edge = name;
  if (!twins_ || copies_[0]->options.edges != Edges::Free) return entry->second = truth;
  const Fingerprint identity =
      order_identity(first, right_logit ? std::optional(second) : std::nullopt, order);
  return entry->second = Truth::of(builder_.add_edge(name, truth, identity));
}

}  // namespace bnn
