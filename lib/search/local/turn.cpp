// As WalkSAT mends a clause: pick a neuron that the gradient wants turned, and move as few of its
// inputs as that takes, those first that do the least harm elsewhere.
#include "lib/search/local/turn.hpp"

#include <algorithm>

#include "lib/circuit/layers.hpp"

namespace bnn::search {

Turns::Turns(const Space& space) : space_(space), digits_(space.home_values.size()) {
  for (int axis = 0; axis < space.axis_count(); ++axis) {
    const std::vector<Var>& variables = space.axes[axis].variables;
    for (int i = 0; i < variables.size(); ++i) digits_[variables[i].number] = {axis, i};
  }
  const Depths depths(*space.circuit);
  for (std::int32_t index = 0; index < space.circuit->blocks.size(); ++index) {
    const Block& block = space.circuit->blocks[index];
    if (!block.weights || depths.of(block).gates > 1) continue;
    for (std::int32_t gate = 0; gate < block.gates.size(); ++gate)
      neurons_.push_back({index, gate});
  }
}

// A thresholded input goes to its next cell, and a raw one to the end of its range.
std::vector<Turns::Push> Turns::pushes(const Cursor& cursor, Wiring::Place neuron,
                                       std::span<const float> pulls, Random& random) const {
  const Block& block = space_.circuit->blocks[neuron.block];
  const Gate& gate = block.gates[neuron.gate];
  const bool falls = cursor.tracker().holds(Lit(gate.out));
  std::vector<Push> all;

  for (const BlockInput& input : block.inputs) {
    const std::int64_t weight = block.weight(gate.row, input);
    if (weight == 0) continue;
    const int number = input.lit.var().number;
    const auto [axis, index] = digits_[number];
    const bool up = ((weight > 0) != input.lit.negated()) != falls;
    const std::int64_t now = cursor.state(axis);
    const bool is_raw = space_.axes[axis].is_binary();
    if (index != (is_raw ? 0 : up ? now : now - 1)) continue;
    const std::int64_t state = !is_raw ? now + (up ? 1 : -1)
                               : up    ? space_.state_count(axis) - 1
                                       : 0;
    if (state == now) continue;
    const float merit =
        (up ? pulls[number] : -pulls[number]) / static_cast<float>(std::abs(weight));
    all.push_back({merit * static_cast<float>(0.5 + random.fraction()), axis, state,
                   std::abs(weight * (state - now))});
  }
  return all;
}

Effort Turns::put(Cursor& cursor, std::span<const float> pulls, Random& random) const {
  constexpr int kMostTries = 4, kMostAxes = 8;
  if (neurons_.empty()) return 0;
  Wiring::Place neuron;
  std::int64_t missing = 0;
  for (int tries = 0; tries < kMostTries; ++tries) {
    neuron = neurons_[random.below(std::ssize(neurons_))];
    const Gate& gate = space_.circuit->blocks[neuron.block].gates[neuron.gate];
    const std::int64_t lead = cursor.tracker().sum(neuron.block, gate.row) - gate.bound;
    missing = lead < 0 ? -lead : lead + 1;
    if ((pulls[gate.out.number] > 0) == (lead < 0)) break;
  }
  std::vector<Push> open = pushes(cursor, neuron, pulls, random);
  const Effort effort =
      3 * std::ssize(space_.circuit->blocks[neuron.block].inputs) + 30 * std::ssize(open);
  std::vector<Push> chosen;
  std::int64_t spent = cursor.spent();
  while (missing > 0 && !open.empty() && chosen.size() < kMostAxes) {
    const Push best = *std::max_element(
        open.begin(), open.end(), [](const Push& a, const Push& b) { return a.merit < b.merit; });
    std::erase_if(open, [&](const Push& push) { return push.axis == best.axis; });
    spent += space_.cost(best.axis, best.state) - space_.cost(best.axis, cursor.state(best.axis));
    missing -= best.gain;
    chosen.push_back(best);
  }
  if (missing > 0 || !space_.affords(spent)) return effort;
  for (const Push& push : chosen) cursor.put(push.axis, push.state);
  return effort;
}

}  // namespace bnn::search
