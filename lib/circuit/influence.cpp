// Influence is the goal's slope with every gate taken as linear, scaled by its sum's spread.
#include "lib/circuit/influence.hpp"

#include <algorithm>
#include <cmath>

namespace bnn {

std::vector<Var> inputs_by_influence(const Circuit& circuit) {
  std::vector<double> slopes(circuit.variable_count + 1);
  slopes[circuit.goal.var().number] = 1;
  for (auto block = circuit.blocks.rbegin(); block != circuit.blocks.rend(); ++block) {
    for (const Gate& gate : block->gates) {
      double spread = 1;
      for (const BlockInput& input : block->inputs) {
        const auto weight = static_cast<double>(block->weight(gate.row, input));
        spread += weight * weight;
      }
      const double slope = slopes[gate.out.number] / std::sqrt(spread);
      for (const BlockInput& input : block->inputs) {
        const auto weight = static_cast<double>(block->weight(gate.row, input));
        slopes[input.lit.var().number] += input.lit.negated() ? -slope * weight : slope * weight;
      }
    }
  }
  std::vector<Var> inputs;
  for (const Choice& choice : circuit.legend.choices) {
    inputs.insert(inputs.end(), choice.variables.begin(), choice.variables.end());
  }
  std::stable_sort(inputs.begin(), inputs.end(), [&](Var a, Var b) {
    return std::fabs(slopes[a.number]) > std::fabs(slopes[b.number]);
  });
  return inputs;
}

}  // namespace bnn
