// Influence is the slope of the goal's probability in a mean-field picture of the circuit: each
// variable is an independent coin, and each sum is spread around its mean. One pass forward gives
// the probabilities and one pass back the slopes; no input is ever tried. Only operations that
// IEEE 754 rounds exactly are used, so the order is the same on every machine.
#include "lib/circuit/influence.hpp"

#include <algorithm>
#include <cmath>

#include "lib/base/control.hpp"

namespace bnn {
namespace {

// The curve is wider than the normal distribution, since neurons are not really independent.
constexpr double kCurveWidth = 4;
constexpr double kLeastVariance = 0.25;

class MeanField {
 public:
  explicit MeanField(const Circuit& circuit)
      : circuit_(circuit),
        chances_(circuit.variable_count + 1, 0.5),
        steepness_(circuit.variable_count + 1),
        slopes_(circuit.variable_count + 1) {
    if (circuit.budget && !circuit.pairs) favour_origins();
    for (const Block& block : circuit.blocks) forward(block);
  }

  std::vector<Lit> phases_for(Lit aim) {
    std::fill(slopes_.begin(), slopes_.end(), 0);
    slopes_[aim.var().number] = aim.negated() ? -1 : 1;
    std::for_each(circuit_.blocks.rbegin(), circuit_.blocks.rend(),
                  [&](const Block& block) { backward(block); });
    std::vector<Lit> inputs;
    for (const Var var : circuit_.legend.input_variables())
      inputs.push_back(Lit(var) ^ (slopes_[var.number] < 0));
    std::stable_sort(inputs.begin(), inputs.end(), [&](Lit a, Lit b) {
      return std::fabs(slopes_[a.var().number]) > std::fabs(slopes_[b.var().number]);
    });
    return inputs;
  }

 private:
  // Under a budget few inputs leave their origins.
  void favour_origins() {
    const double change = std::min(0.5, static_cast<double>(circuit_.budget->limit) /
                                            static_cast<double>(circuit_.legend.choices.size()));
    for (const Choice& choice : circuit_.legend.choices) {
      for (int i = 0; i < choice.variables.size(); ++i) {
        const bool holds = choice.holds(choice.state_of(choice.origin), i);
        chances_[choice.variables[i].number] = holds ? 1 - change : change;
      }
    }
  }

  void forward(const Block& block) {
    throw_if_stopped();
    for (const Gate& gate : block.gates) {
      double lead = 0.5 - static_cast<double>(gate.bound);
      double variance = kLeastVariance;
      for (const BlockInput& input : block.inputs) {
        const auto weight = static_cast<double>(block.weight(gate.row, input));
        const double chance = chances_[input.lit.var().number];
        lead += weight * (input.lit.negated() ? 1 - chance : chance);
        variance += weight * weight * chance * (1 - chance);
      }
      const double spread = kCurveWidth * variance + lead * lead;
      chances_[gate.out.number] = 0.5 + 0.5 * lead / std::sqrt(spread);
      steepness_[gate.out.number] = 0.5 * kCurveWidth * variance / (spread * std::sqrt(spread));
    }
  }

  void backward(const Block& block) {
    throw_if_stopped();
    for (const Gate& gate : block.gates) {
      const double slope = slopes_[gate.out.number] * steepness_[gate.out.number];
      if (slope == 0) continue;
      for (const BlockInput& input : block.inputs) {
        const double share = slope * static_cast<double>(block.weight(gate.row, input));
        slopes_[input.lit.var().number] += input.lit.negated() ? -share : share;
      }
    }
  }

  const Circuit& circuit_;
  std::vector<double> chances_, steepness_, slopes_;
};

}  // namespace

PhaseLists inputs_by_influence(const Circuit& circuit, const std::vector<Lit>& aims) {
  MeanField field(circuit);
  PhaseLists phases;
  phases.reserve(aims.size());
  for (const Lit aim : aims) phases.push_back(field.phases_for(aim));
  return phases;
}

}  // namespace bnn
