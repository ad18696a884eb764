#include "lib/encode/shape.hpp"

#include <algorithm>

#include "lib/circuit/layers.hpp"
#include "lib/encode/counters.hpp"

namespace bnn {
namespace {

// A solver pays for each clause in every conflict. Unary sums save conflicts, which is worth this
// many times the clauses of adders: the paper's dense networks need about 5.
constexpr double kMostUnaryGrowth = 4;
constexpr double kMostSparseClauses = 4'000'000;

std::vector<bool> hidden_variables(const Circuit& circuit) {
  std::vector<bool> is_hidden(circuit.variable_count + 1);
  for (const NeuronLabel& label : circuit.legend.neurons) is_hidden[label.lit.var().number] = true;
  for (auto block = circuit.blocks.rbegin(); block != circuit.blocks.rend(); ++block) {
    const auto hidden = [&](const Gate& gate) { return is_hidden[gate.out.number]; };
    if (std::none_of(block->gates.begin(), block->gates.end(), hidden)) continue;
    for (const BlockInput& input : block->inputs) is_hidden[input.lit.var().number] = true;
  }
  return is_hidden;
}

// What the blocks behind the first layer read of it, and of the free variables.
std::vector<Var> first_layer_cut(const Circuit& circuit, const std::vector<bool>& is_hidden) {
  const Depths depths(circuit);
  std::vector<bool> is_read(circuit.variable_count + 1);
  for (const Block& block : circuit.blocks) {
    if (depths.of(block).gates == 1) continue;
    for (const BlockInput& input : block.inputs) is_read[input.lit.var().number] = true;
  }
  std::vector<Var> cut;
  for (Var var{1}; var.number <= circuit.variable_count; ++var.number) {
    if (is_read[var.number] && depths.of(var).gates <= (is_hidden[var.number] ? 1 : 0))
      cut.push_back(var);
  }
  return cut;
}

// The hidden layers decide. The class comparisons are wide in any network, but few.
bool fits_in_unary(const Circuit& circuit, const std::vector<bool>& is_hidden) {
  double all = 0, hidden_unary = 0, hidden_binary = 0;
  std::vector<std::int64_t> bounds;
  for (const Block& block : circuit.blocks) {
    for_each_row(block, [&](const LinearSum& sum, std::span<const Gate> gates) {
      if (is_heavy(sum)) {
        all += adder_clauses(sum);
        return;
      }
      bounds.clear();
      for (const Gate& gate : gates) bounds.push_back(sum.reduced(gate.bound));
      const double unary = totalizer_clauses(sum, bounds);
      all += unary;
      if (!is_hidden[gates.front().out.number]) return;
      hidden_unary += unary;
      hidden_binary += adder_clauses(sum);
    });
    if (all > kMostSparseClauses) return false;
  }
  return hidden_unary <= kMostUnaryGrowth * hidden_binary;
}

}  // namespace

CircuitShape::CircuitShape(const Circuit& circuit)
    : is_hidden(hidden_variables(circuit)),
      cut(circuit.legend.free_variables()),
      is_sparse(fits_in_unary(circuit, is_hidden)) {
  std::vector<Var> neurons = first_layer_cut(circuit, is_hidden);
  cuts_at_neurons = !neurons.empty() && neurons.size() < cut.size();
  if (cuts_at_neurons) cut = std::move(neurons);
}

}  // namespace bnn
