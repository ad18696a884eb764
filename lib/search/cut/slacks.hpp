// Propagation on threshold gates. A gate's literal has a slack: the weight that its operands may
// still lose before it fails. Slacks are 16 bits wide and lie side by side, so that one assignment
// updates many gates at once.
#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lib/circuit/linear_sum.hpp"
#include "lib/search/decider.hpp"

namespace bnn::search {

template <typename Number>
using Aligned = std::vector<Number, boost::alignment::aligned_allocator<Number, 64>>;

// Lists that lie one after another.
template <typename Item>
struct Lists {
  std::vector<Item> items;
  std::vector<std::uint32_t> starts = {0};

  void end_list() { starts.push_back(items.size()); }
  std::span<const Item> operator[](int list) const {
    return {items.data() + starts[list], items.data() + starts[list + 1]};
  }
};

// A sum in its plainest form, and the gates on it with their bounds on that form, ascending.
struct GateRow {
  LinearSum sum;
  std::vector<Gate> gates;
  bool reads_only_inputs = false;
};

// The circuit is simplified: its free variables come first, and each gate after its operands.
std::vector<GateRow> gate_rows(const Circuit& circuit);

// A partial assignment, closed under propagation. Both arrays go by lane.
struct Slacks {
  static constexpr std::int16_t kFails = INT16_MIN;

  Aligned<std::int16_t> slacks;
  // A slack below its alarm has consequences. 0 for an open literal, kFails for a false one, and
  // the heaviest operand's weight for a true one.
  Aligned<std::int16_t> alarms;
  Assignment laneless;  // raw inputs that only the linear program reads
};

// All threads share one. A literal's lane is its code minus `first_code`.
struct SlackTables {
  static constexpr int kStrip = 32;      // of slacks
  static constexpr int kGainStrip = 16;  // of gains
  static constexpr int kNoRow = -1;

  struct Operand {
    std::int32_t lane;
    float weight;  // in units of slack, which lose only its whole part
  };

  // Rows with `is_left_out` are not propagated.
  SlackTables(const Circuit& circuit, const std::vector<GateRow>& of,
              const std::vector<bool>& is_left_out);

  int lane_of(Lit lit) const { return static_cast<int>(lit.code()) - first_code; }
  Lit lit_at(int lane) const { return Lit(Var{(lane + first_code) / 2}) ^ (lane % 2 != 0); }
  std::optional<bool> value(const Slacks& state, Lit lit) const {
    if (lane_of(lit) < 0) return state.laneless.value(lit);
    const std::int16_t alarm = state.alarms[lane_of(lit)];
    return alarm == 0 ? std::nullopt : std::optional(alarm > 0);
  }
  // Whether a gate's literal holds however the open variables are set.
  bool is_justified(const Slacks& state, Lit lit) const { return state.slacks[lane_of(~lit)] < 0; }

  // False on a conflict.
  bool assume(Slacks& state, Lit lit, std::vector<int>& queue, Effort& effort) const;
  // Sums too large for 16 bits are propagated in coarser units. This looks at them exactly.
  bool has_exact_conflict(const Slacks& state, Effort& effort) const;

  const std::vector<GateRow>& rows;
  int first_code = 0;
  int lanes = 0;
  Slacks start;
  std::vector<Lit> units;  // the requirements, and the gates that are constant

  std::vector<std::int32_t> row_at;    // by lane / 2
  std::vector<std::int16_t> heaviest;  // by lane / 2; at least 1
  // By lane / 2. A knife edge's gate counts as a free variable between `must` and `may`.
  std::vector<std::uint8_t> is_edge;
  std::vector<Lit> edge_values;  // for each of the legend's edges

  Lists<std::int32_t> implied;   // by lane
  Lists<std::int32_t> strips;    // by lane: where the strips start that lose once it holds
  Aligned<std::int16_t> losses;  // a strip for each item of `strips`

  Lists<Operand> operands;          // by row
  Lists<std::int32_t> gain_strips;  // by row; empty for a sparse one
  Aligned<float> strip_weights;     // a strip for each item of `gain_strips`
  std::vector<float> per_operand;   // by row: 1 over a typical weight
  std::vector<std::int32_t> coarse_rows;

 private:
  void find_edges(const Circuit& circuit, std::vector<bool>& is_left_out);
  void add_row(int index);
  void add_implications(const Circuit& circuit);
  void add_losses();
};

bool propagate(const SlackTables& tables, Slacks& state, int lane, int* queue, Effort& effort);

}  // namespace bnn::search
