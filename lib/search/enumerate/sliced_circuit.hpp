// A circuit laid out for bit-sliced evaluation.
#pragma once

#include <cstdint>
#include <vector>

#include "lib/search/decider.hpp"

namespace bnn::search {

// A row adds up operands: an input's literal, or its negation where the weight is negative. Sets
// of inputs are bit masks, one for each binary digit of the weights' sizes.
struct SlicedCircuit {
  struct Digit {
    int shift = 0;
    std::size_t mask = 0;  // an index into `masks`: the inputs whose weight has this digit
  };
  struct Threshold {
    Var out;
    std::int64_t needed = 0;
  };
  struct Row {
    std::size_t negative = 0;  // an index into `masks`
    std::uint32_t first_digit = 0, last_digit = 0;
    std::uint32_t first_threshold = 0, last_threshold = 0;
    std::int64_t largest = 0;  // of the weights' sizes, with their common power of two taken out
    bool uniform = false;      // every input has a weight of size 1
  };
  struct Layout {
    const Block* block = nullptr;
    int words = 0;  // in each mask
    std::uint32_t first_row = 0, last_row = 0;
    std::vector<Lit> required;  // requirements that this block defines
  };

  explicit SlicedCircuit(const Circuit& circuit);

  std::vector<Layout> layouts;
  std::vector<Row> rows;
  std::vector<Digit> digits;
  std::vector<Threshold> thresholds;
  std::vector<std::uint64_t> masks;
  std::vector<Lit> requirements;
  std::size_t most_inputs = 0;  // of one block

 private:
  void add_row(const Block& block, std::size_t first_gate, std::size_t last_gate, int words);
};

// What it takes to evaluate one batch, roughly.
Effort batch_effort(const Circuit& circuit);

}  // namespace bnn::search
