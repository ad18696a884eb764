#include "lib/search/cut/slacks.hpp"

#include <algorithm>
#include <numeric>

#include "lib/base/control.hpp"
#include "lib/base/error.hpp"

namespace bnn::search {
namespace {

constexpr std::int64_t kLargestTotal = INT16_MAX - 1;

// Sorts pairs of a list's number and an item into lists, and keeps their order within each.
template <typename Item>
Lists<Item> into_lists(int count, const std::vector<std::pair<int, Item>>& pairs) {
  Lists<Item> lists;
  lists.items.resize(pairs.size());
  lists.starts.resize(count + 2);
  for (const auto& pair : pairs) ++lists.starts[pair.first + 2];
  std::partial_sum(lists.starts.begin(), lists.starts.end(), lists.starts.begin());
  for (const auto& [list, item] : pairs) lists.items[lists.starts[list + 1]++] = item;
  return lists;
}

// The cell for a lane in the strips of the list at hand, whose lanes come in ascending order.
template <int kWidth, typename Number>
Number& cell_for(int lane, Lists<std::int32_t>& strips, Aligned<Number>& cells) {
  const int start = lane - lane % kWidth;
  if (strips.items.size() == strips.starts.back() || strips.items.back() != start) {
    strips.items.push_back(start);
    cells.resize(cells.size() + kWidth);
  }
  return cells[cells.size() - kWidth + lane % kWidth];
}

}  // namespace

std::vector<GateRow> gate_rows(const Circuit& circuit) {
  std::int32_t inputs = 0;
  for (const Choice& choice : circuit.legend.choices) inputs += std::ssize(choice.variables);
  std::vector<GateRow> rows;
  for_each_row(circuit, [&](const LinearSum& sum, std::span<const Gate> gates) {
    throw_if_stopped();
    GateRow& row = rows.emplace_back(GateRow{sum, {gates.begin(), gates.end()}});
    const Var last = sum.terms.empty() ? Var{} : sum.terms.back().lit.var();
    row.reads_only_inputs = last.number <= inputs;
    for (Gate& gate : row.gates) {
      invariant(last < gate.out);
      gate.bound = sum.reduced(gate.bound);
    }
    std::sort(row.gates.begin(), row.gates.end(), [](const Gate& a, const Gate& b) {
      return std::tie(a.bound, a.out) < std::tie(b.bound, b.out);
    });
  });
  return rows;
}

SlackTables::SlackTables(const Circuit& circuit, const std::vector<GateRow>& of,
                         const std::vector<bool>& is_left_out)
    : rows(of), units(circuit.requirements()) {
  std::int32_t first = 1;
  for (const Choice& choice : circuit.legend.choices) {
    if (!choice.is_binary() && choice.variables.size() > 1) break;
    first += std::ssize(choice.variables);
  }
  for (int index = 0; index < rows.size(); ++index) {
    if (is_left_out[index]) continue;
    for (const Term& term : rows[index].sum.terms) first = std::min(first, term.lit.var().number);
  }
  first_code = 2 * first / kStrip * kStrip;
  lanes = (2 * circuit.variable_count + 1 - first_code) / kStrip * kStrip + kStrip;
  start.slacks.assign(lanes, INT16_MAX);
  start.alarms.assign(lanes, 0);
  row_at.assign(lanes / 2, kNoRow);
  heaviest.assign(lanes / 2, 1);
  is_edge.resize(lanes / 2);
  per_operand.resize(rows.size());
  units.push_back(kTrue);
  std::reverse(units.begin(), units.end());

  std::vector<bool> skipped = is_left_out;
  find_edges(circuit, skipped);
  for (int index = 0; index < rows.size(); ++index) {
    if (!skipped[index]) add_row(index);
    operands.end_list();
    gain_strips.end_list();
  }
  add_implications(circuit);
  add_losses();
}

// An edge's variable has one reader, unless both of its bounds are constant.
void SlackTables::find_edges(const Circuit& circuit, std::vector<bool>& is_left_out) {
  const std::vector<Edge>& edges = circuit.legend.edges;
  for (const Edge& edge : edges) edge_values.emplace_back(edge.variable);
  for (int index = 0; index < rows.size() && !edges.empty(); ++index) {
    for (const Term& term : rows[index].sum.terms) {
      const int place = term.lit.var().number - edges.front().variable.number;
      if (place < 0 || place >= edges.size()) continue;
      if (edges[place].must.is_constant() && edges[place].may.is_constant()) continue;
      invariant(edge_values[place] == term.lit && rows[index].gates.size() == 1);
      edge_values[place] = Lit(rows[index].gates.front().out);
      is_edge[lane_of(edge_values[place]) / 2] = 1;
      is_left_out[index] = true;
    }
  }
}

// Weights and slacks are both rounded down, so a slack below 0 is one in the exact sum too.
void SlackTables::add_row(int index) {
  const LinearSum& sum = rows[index].sum;
  int shift = 0;
  while ((sum.total >> shift) > kLargestTotal) ++shift;
  if (shift > 0) coarse_rows.push_back(index);
  constexpr int kFractionBits = 8;  // few enough that a float holds the weight exactly
  std::int64_t largest = 1;
  for (const Term& term : sum.terms) {
    const std::int64_t fine = shift >= kFractionBits ? term.weight >> (shift - kFractionBits)
                                                     : term.weight << (kFractionBits - shift);
    operands.items.push_back(
        {lane_of(term.lit),
         static_cast<float>(std::max<std::int64_t>(fine, 1)) / (1 << kFractionBits)});
    largest = std::max(largest, term.weight >> shift);
  }
  for (const Gate& gate : rows[index].gates) {
    const int lane = lane_of(Lit(gate.out));
    row_at[lane / 2] = index;
    heaviest[lane / 2] = static_cast<std::int16_t>(largest);
    start.slacks[lane] = static_cast<std::int16_t>((sum.total - gate.bound) >> shift);
    start.slacks[lane + 1] = static_cast<std::int16_t>((gate.bound - 1) >> shift);
    if (gate.bound == 0 || gate.bound > sum.total)
      units.push_back(Lit(gate.out) ^ (gate.bound != 0));
  }
  const std::span<const Operand> added = std::span(operands.items).subspan(operands.starts.back());
  constexpr int kLeastInStrip = 3;
  if (added.empty()) return;
  per_operand[index] =
      static_cast<float>(std::ssize(added)) / static_cast<float>(sum.total >> shift);
  const int span = (added.back().lane - added.front().lane) / kGainStrip + 1;
  if (added.size() < kLeastInStrip * span) return;
  for (const auto [lane, weight] : added)
    cell_for<kGainStrip>(lane, gain_strips, strip_weights) = weight;
}

void SlackTables::add_implications(const Circuit& circuit) {
  std::vector<std::pair<int, std::int32_t>> pairs;
  const auto add_clause = [&](Lit a, Lit b) {
    if (a == kTrue || b == kTrue) return;
    if (a == kFalse || b == kFalse) return units.push_back(a == kFalse ? b : a);
    pairs.emplace_back(lane_of(~a), lane_of(b));
    pairs.emplace_back(lane_of(~b), lane_of(a));
  };
  for_each_order_clause(circuit.legend, add_clause);
  for (const GateRow& row : rows) {
    for (std::size_t i = 1; i < row.gates.size(); ++i)
      add_clause(~Lit(row.gates[i].out), Lit(row.gates[i - 1].out));
  }
  for (std::size_t i = 0; i < edge_values.size(); ++i) {
    add_clause(~edge_values[i], circuit.legend.edges[i].may);
    add_clause(edge_values[i], ~circuit.legend.edges[i].must);
  }
  implied = into_lists(lanes, pairs);
}

void SlackTables::add_losses() {
  struct Reader {
    std::int32_t lane;  // it loses when the variable turns true, and its negation when false
    std::int16_t weight;
  };
  std::vector<std::pair<int, Reader>> pairs;
  pairs.reserve(operands.items.size());
  for (int gate = 0; gate < lanes / 2; ++gate) {
    if (row_at[gate] == kNoRow) continue;
    for (const auto [lane, weight] : operands[row_at[gate]]) {
      pairs.emplace_back(lane / 2,
                         Reader{2 * gate + 1 - lane % 2, static_cast<std::int16_t>(weight)});
    }
  }
  const Lists<Reader> readers = into_lists(lanes / 2, pairs);
  for (int lane = 0; lane < lanes; ++lane) {
    for (const Reader& reader : readers[lane / 2])
      cell_for<kStrip>(reader.lane ^ (lane % 2), strips, losses) = reader.weight;
    strips.end_list();
  }
}

bool SlackTables::assume(Slacks& state, Lit lit, std::vector<int>& queue, Effort& effort) const {
  if (const std::optional<bool> known = value(state, lit)) return *known;
  if (lane_of(lit) < 0) {
    state.laneless.set(lit);
    return true;
  }
  queue.resize(lanes / 2);
  return propagate(*this, state, lane_of(lit), queue.data(), effort);
}

bool SlackTables::has_exact_conflict(const Slacks& state, Effort& effort) const {
  for (const int index : coarse_rows) {
    const GateRow& row = rows[index];
    const auto is_assumed = [&](const Gate& gate) {
      const std::optional<bool> holds = value(state, Lit(gate.out));
      return holds && !is_justified(state, Lit(gate.out) ^ !*holds);
    };
    if (std::none_of(row.gates.begin(), row.gates.end(), is_assumed)) continue;
    Interval reach{0, row.sum.total};
    for (const Term& term : row.sum.terms) {
      const std::int16_t alarm = state.alarms[lane_of(term.lit)];
      reach = {reach.low + (alarm > 0 ? term.weight : 0),
               reach.high - (alarm < 0 ? term.weight : 0)};
    }
    effort += std::ssize(row.sum.terms);
    for (const Gate& gate : row.gates) {
      const std::optional<bool> holds = value(state, Lit(gate.out));
      if (holds && (*holds ? reach.high < gate.bound : reach.low >= gate.bound)) return true;
    }
  }
  return false;
}

}  // namespace bnn::search
