#include "lib/circuit/influence.hpp"

#include <algorithm>
#include <cmath>

#include "lib/circuit/mean_field.hpp"

namespace bnn {

std::vector<std::vector<float>> influences(const Circuit& circuit, const std::vector<Lit>& aims,
                                           float change) {
  std::vector<float> chances(circuit.variable_count + 1, 0.5F);
  for (const Choice& choice : circuit.legend.choices) {
    for (int i = 0; i < choice.variables.size(); ++i) {
      const bool holds = choice.holds(choice.state_of(choice.origin), i);
      chances[choice.variables[i].number] = holds ? 1 - change : change;
    }
  }
  const Matrices matrices(circuit);
  MeanField field(circuit, matrices);
  field.forward(chances, 0);
  std::vector<std::vector<float>> slopes;
  slopes.reserve(aims.size());
  for (const Lit aim : aims) slopes.push_back(field.gradient({{{aim}}}));
  return slopes;
}

PhaseLists inputs_by_influence(const Circuit& circuit, const std::vector<Lit>& aims) {
  float change = 0.5F;
  if (circuit.budget && !circuit.pairs) {  // then few inputs leave their origins
    change = std::min(change, static_cast<float>(circuit.budget->limit) /
                                  static_cast<float>(circuit.legend.choices.size()));
  }
  PhaseLists phases;
  for (const std::vector<float>& slopes : influences(circuit, aims, change)) {
    std::vector<Lit>& inputs = phases.emplace_back();
    for (const Var var : circuit.legend.input_variables())
      inputs.push_back(Lit(var) ^ (slopes[var.number] < 0));
    std::stable_sort(inputs.begin(), inputs.end(), [&](Lit a, Lit b) {
      return std::fabs(slopes[a.var().number]) > std::fabs(slopes[b.var().number]);
    });
  }
  return phases;
}

}  // namespace bnn
