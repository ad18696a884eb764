#include "lib/circuit/expand_edges.hpp"

#include <algorithm>
#include <numeric>

#include "lib/circuit/linear_sum.hpp"

namespace bnn {
namespace {

// `images` has a literal for each variable, and receives those of the copy's gates.
Block copy_of(const Block& block, std::vector<Lit>& images, std::int32_t& variable_count) {
  Block copy{{}, block.weights, block.gates};
  for (BlockInput input : block.inputs) {
    input.lit = images[input.lit.var().number] ^ input.lit.negated();
    if (!input.lit.is_constant()) copy.inputs.push_back(input);
    if (input.lit != kTrue) continue;
    for (Gate& gate : copy.gates) gate.bound -= block.weight(gate.row, input);
  }
  std::stable_sort(
      copy.inputs.begin(), copy.inputs.end(),
      [](const BlockInput& a, const BlockInput& b) { return a.lit.var() < b.lit.var(); });
  for (Gate& gate : copy.gates) {
    const Var out{++variable_count};
    images[gate.out.number] = Lit(out);
    gate.out = out;
  }
  return copy;
}

}  // namespace

void expand_edges(Circuit& circuit, bool in_every_copy) {
  const std::vector<Edge>& edges = circuit.legend.edges;
  if (edges.empty()) return;
  const std::size_t block_count = circuit.blocks.size();
  std::vector<Lit> originals(circuit.variable_count + 1);
  for (Var var; var.number < originals.size(); ++var.number) originals[var.number] = Lit(var);

  std::vector<Term> goals;
  for (unsigned way = 0; way < 1U << edges.size(); ++way) {
    std::vector<Lit> images = originals;
    for (std::size_t i = 0; i < edges.size(); ++i)
      images[edges[i].variable.number] = Lit::constant((way >> i & 1) != 0);
    const auto has_moved = [&](const BlockInput& input) {
      return images[input.lit.var().number] != Lit(input.lit.var());
    };
    for (std::size_t index = 0; index < block_count; ++index) {
      const Block& block = circuit.blocks[index];
      if (std::none_of(block.inputs.begin(), block.inputs.end(), has_moved)) continue;
      circuit.blocks.push_back(copy_of(block, images, circuit.variable_count));
    }
    goals.push_back({images[circuit.goal.var().number] ^ circuit.goal.negated()});
  }

  LinearSum sum;
  sum.assign_terms(goals);
  Block& last = circuit.blocks.emplace_back();
  for (const Term& term : sum.terms) last.inputs.push_back({term.lit, 0, term.weight});
  circuit.goal = Lit(Var{++circuit.variable_count});
  last.gates.push_back({circuit.goal.var(), 0, sum.reduced(in_every_copy ? std::ssize(goals) : 1)});
}

}  // namespace bnn
