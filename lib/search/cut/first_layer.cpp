#include "lib/search/cut/first_layer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/base/control.hpp"

namespace bnn::search {
namespace {

// On shorter rows of thresholded inputs, propagation sees all that a linear program would.
constexpr std::size_t kLeastMeanTerms = 8;
constexpr std::size_t kMostCells = 4'000'000;

// A variable's choice, and its place there.
struct InputPlace {
  int column = 0, variable = 0;
};

// The steps of an order encoding are the rises of its input's activation. The first row that reads
// all of them shows those.
void learn_steps(std::span<const Term> terms, FirstLayer::Column& column) {
  if (!column.steps.empty()) return;
  std::int64_t divisor = 0;
  for (const Term& term : terms) divisor = std::gcd(divisor, term.weight);
  for (const Term& term : terms) column.steps.push_back(term.weight / divisor);
}

// Nothing unless the row is linear in every position.
std::optional<FirstLayer::Row> linear_row(const GateRow& source,
                                          const std::vector<InputPlace>& places,
                                          std::vector<FirstLayer::Column>& columns) {
  FirstLayer::Row row{&source, 0, std::vector<std::int64_t>(columns.size())};
  for (std::span<const Term> rest = source.sum.terms; !rest.empty();) {
    const int index = places[rest.front().lit.var().number].column;
    FirstLayer::Column& column = columns[index];
    const std::size_t count = column.choice->variables.size();
    if (rest.size() < count || rest[count - 1].lit.var() != column.choice->variables.back())
      return std::nullopt;
    learn_steps(rest.first(count), column);
    const bool falls = rest.front().lit.negated();
    const std::int64_t weight = rest.front().weight / column.steps.front();
    for (std::size_t i = 0; i < count; ++i) {
      if (rest[i].lit.negated() != falls || rest[i].weight != weight * column.steps[i])
        return std::nullopt;
      if (falls) row.offset += rest[i].weight;
    }
    row.weights[index] = falls ? -weight : weight;
    rest = rest.subspan(count);
  }
  return row;
}

// The demand may be empty.
double miss(const FirstLayer& layer, const Demand& demand, std::int64_t sum) {
  const double gap = static_cast<double>(
                         std::max<std::int64_t>({demand.sum.low - sum, sum - demand.sum.high, 0})) /
                     layer.rows[demand.row].length;
  return gap * gap;
}

}  // namespace

std::int64_t FirstLayer::Column::position_of(std::int64_t state) const {
  return choice->is_binary()
             ? state
             : std::accumulate(steps.begin(), steps.begin() + state, std::int64_t{0});
}

FirstLayer::FirstLayer(const Circuit& circuit, const std::vector<GateRow>& gate_rows)
    : reads_raw_values(gate_rows.size()) {
  std::vector<InputPlace> places(1);
  bool is_raw = false;
  for (const Choice& choice : circuit.legend.choices) {
    for (int i = 0; i < choice.variables.size(); ++i)
      places.push_back({static_cast<int>(columns.size()), i});
    columns.push_back(
        {&choice, choice.is_binary() ? choice.bit_weights() : std::vector<std::int64_t>()});
    is_raw = is_raw || choice.is_binary();
  }
  std::vector<int> sums;
  std::size_t terms = 0;
  for (int index = 0; index < gate_rows.size(); ++index) {
    const GateRow& row = gate_rows[index];
    // A gate on one input is a threshold, not a sum.
    if (!row.reads_only_inputs || row.sum.terms.empty() ||
        places[row.sum.terms.front().lit.var().number].column ==
            places[row.sum.terms.back().lit.var().number].column)
      continue;
    sums.push_back(index);
    terms += row.sum.terms.size();
  }
  const bool is_narrow = sums.size() < places.size() && terms >= kLeastMeanTerms * sums.size();
  if ((!is_raw && !is_narrow) || sums.size() * columns.size() > kMostCells) return;

  for (const int index : sums) {
    throw_if_stopped();
    std::optional<Row> row = linear_row(gate_rows[index], places, columns);
    if (!row) continue;
    const auto is_bit = [&](const Term& term) {
      return columns[places[term.lit.var().number].column].choice->is_binary();
    };
    // Counting needs each gate justified by its inputs.
    reads_raw_values[index] =
        !circuit.projected &&
        std::any_of(row->source->sum.terms.begin(), row->source->sum.terms.end(), is_bit);
    rows.push_back(std::move(*row));
  }
  for (Column& column : columns) {
    if (column.steps.empty()) column.steps.assign(column.choice->variables.size(), 1);
    column.width = std::accumulate(column.steps.begin(), column.steps.end(), std::int64_t{0});
  }
  constexpr int kVector = SlackTables::kGainStrip;
  width = (static_cast<int>(columns.size()) + kVector - 1) / kVector * kVector;
  directions.resize(rows.size() * width);
  float* direction = directions.data();
  for (Row& row : rows) {
    const auto half_span = [&](std::size_t j) {
      return 0.5 * static_cast<double>(row.weights[j] * columns[j].width);
    };
    for (std::size_t j = 0; j < columns.size(); ++j) row.length += half_span(j) * half_span(j);
    row.length = std::sqrt(row.length);
    for (std::size_t j = 0; j < columns.size(); ++j)
      direction[j] = static_cast<float>(half_span(j) / row.length);
    direction += width;
  }
}

std::optional<std::vector<Term>> exact_refutation(const FirstLayer& layer,
                                                  std::span<const Demand> demands,
                                                  std::span<const Interval> positions,
                                                  std::span<const float> multipliers) {
  const auto real_times = [&](const Demand& demand) {
    return multipliers[demand.row] / layer.rows[demand.row].length;
  };
  double largest = 0, totals = 1;
  for (const Demand& demand : demands) {
    if (!std::isfinite(real_times(demand))) return std::nullopt;
    largest = std::max(largest, std::fabs(real_times(demand)));
    totals += static_cast<double>(layer.rows[demand.row].source->sum.total) + 1;
  }
  if (!std::isnormal(largest)) return std::nullopt;
  // Small multipliers give a shorter reason. No sum below can pass four times `totals` times the
  // largest.
  for (const double wanted : {0x1p6, 0x1p26}) {
    const double scale = std::min(wanted, 0x1p60 / totals) / largest;
    std::vector<Term> multiples;
    std::vector<std::int64_t> combined(positions.size());
    std::int64_t most = 0;  // of the combined sums, above what they must reach
    for (const Demand& demand : demands) {
      const std::int64_t times = std::llround(real_times(demand) * scale);
      const Lit lit = times > 0 ? demand.low : demand.high;
      if (times == 0 || lit == kTrue) continue;
      const FirstLayer::Row& row = layer.rows[demand.row];
      multiples.push_back({lit, std::abs(times)});
      most += times * (row.offset - (times > 0 ? demand.sum.low : demand.sum.high));
      for (std::size_t j = 0; j < combined.size(); ++j) combined[j] += times * row.weights[j];
    }
    for (std::size_t j = 0; j < combined.size(); ++j)
      most += std::max(combined[j] * positions[j].low, combined[j] * positions[j].high);
    if (most < 0) return multiples;
  }
  return std::nullopt;
}

bool repair(const FirstLayer& layer, std::span<const Demand> demands,
            std::span<const Interval> allowed, std::vector<std::int64_t>& states, Effort& effort) {
  std::vector<std::int64_t> sums;
  for (const Demand& demand : demands) sums.push_back(layer.rows[demand.row].offset);
  const auto weight = [&](std::size_t i, std::size_t column) {
    return layer.rows[demands[i].row].weights[column];
  };
  const auto move = [&](std::size_t column, std::int64_t by) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += weight(i, column) * by;
  };
  const auto misses_after = [&](std::size_t column, std::int64_t by) {
    double total = 0;
    for (std::size_t i = 0; i < sums.size(); ++i)
      total += miss(layer, demands[i], sums[i] + weight(i, column) * by);
    effort += 2 * std::ssize(sums);
    return total;
  };
  for (std::size_t column = 0; column < states.size(); ++column)
    move(column, layer.columns[column].position_of(states[column]));
  effort += std::ssize(states) * std::ssize(sums);
  double misses = misses_after(0, 0), before = 0;
  constexpr int kMostPasses = 16;
  for (int pass = 0; pass < kMostPasses && misses != before; ++pass) {
    before = misses;
    for (std::size_t index = 0; index < states.size() && misses > 0; ++index) {
      const FirstLayer::Column& column = layer.columns[index];
      for (const std::int64_t state : {states[index] - 1, states[index] + 1}) {
        if (!allowed[index].contains(state)) continue;
        const std::int64_t by = column.position_of(state) - column.position_of(states[index]);
        const double after = misses_after(index, by);
        if (after >= misses) continue;
        misses = after;
        states[index] = state;
        move(index, by);
      }
    }
  }
  return misses == 0;
}

}  // namespace bnn::search
