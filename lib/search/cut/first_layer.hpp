// The gates that read only inputs, as the rows of a linear program with a column for each input.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lib/search/cut/slacks.hpp"

namespace bnn::search {

// All threads share one. A column's position is the sum of the steps of its variables that hold.
struct FirstLayer {
  struct Column {
    const Choice* choice = nullptr;
    std::vector<std::int64_t> steps;  // for each variable
    std::int64_t width = 0;           // their sum

    std::int64_t position_of(std::int64_t state) const;
  };

  // Its LinearSum is offset + the weights times the positions.
  struct Row {
    const GateRow* source = nullptr;
    std::int64_t offset = 0;
    std::vector<std::int64_t> weights;
    double length = 0;  // of the weights, with each column scaled to -1..1

    float scaled(std::int64_t sum) const {
      return static_cast<float>(
          (static_cast<double>(sum) - 0.5 * static_cast<double>(source->sum.total)) / length);
    }
  };

  // It has no rows unless they are a narrower cut than the inputs, or read raw values.
  FirstLayer(const Circuit& circuit, const std::vector<GateRow>& gate_rows);

  const float* direction(int row) const { return directions.data() + std::ptrdiff_t{row} * width; }

  std::vector<Column> columns;  // for each choice
  std::vector<Row> rows;
  int width = 0;              // the columns, padded to whole vectors
  Aligned<float> directions;  // each row's scaled weights, at length 1
  // For each gate row. Propagating bit by bit gains nothing on these, so they are only here.
  std::vector<bool> reads_raw_values;
};

// What a partial assignment asks of a row's sum, and the literals that ask it.
struct Demand {
  int row = 0;
  Interval sum;
  Lit low = kTrue, high = kTrue;
};

// The multiples of the demands' literals, if their sum cannot hold within the positions: a Farkas
// certificate, checked in integers. A multiplier is for the scaled row, and negative for `high`.
std::optional<std::vector<Term>> exact_refutation(const FirstLayer& layer,
                                                  std::span<const Demand> demands,
                                                  std::span<const Interval> positions,
                                                  std::span<const float> multipliers);

// Changes the states, one step at a time within `allowed`, until every demand is met or no step
// helps. Says which.
bool repair(const FirstLayer& layer, std::span<const Demand> demands,
            std::span<const Interval> allowed, std::vector<std::int64_t>& states, Effort& effort);

}  // namespace bnn::search
