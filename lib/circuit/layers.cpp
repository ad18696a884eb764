#include "lib/circuit/layers.hpp"

#include <algorithm>
#include <iterator>

namespace bnn {

Depths::Depths(const Circuit& circuit) : depths_(circuit.variable_count + 1) {
  for (const Block& block : circuit.blocks) {
    Depth deepest;
    for (const BlockInput& input : block.inputs) {
      const Depth depth = of(input.lit.var());
      deepest = {std::max(deepest.gates, depth.gates), std::max(deepest.sums, depth.sums)};
    }
    for (const Gate& gate : block.gates)
      depths_[gate.out.number] = {deepest.gates + 1, deepest.sums + (block.weights ? 1 : 0)};
  }
}

std::int64_t weight_count(const Circuit& circuit) {
  std::int64_t count = 0;
  for (const Block& block : circuit.blocks) {
    std::int32_t row = -1;
    for (const Gate& gate : block.gates) {
      if (gate.row != row) count += std::ssize(block.inputs);
      row = gate.row;
    }
  }
  return count;
}

}  // namespace bnn
