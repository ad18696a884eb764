#include "lib/search/enumerate/sliced_circuit.hpp"

#include <algorithm>
#include <bit>

#include "lib/base/control.hpp"
#include "lib/circuit/layers.hpp"

namespace bnn::search {
namespace {

std::size_t end_of_row(const Block& block, std::size_t gate) {
  const int row = block.gates[gate].row;
  while (gate < block.gates.size() && block.gates[gate].row == row) ++gate;
  return gate;
}

}  // namespace

SlicedCircuit::SlicedCircuit(const Circuit& circuit) : requirements(circuit.requirements()) {
  std::vector<int> block_of(circuit.variable_count + 1, -1);
  for (const Block& block : circuit.blocks) {
    throw_if_stopped();
    Layout layout{&block, static_cast<int>((block.inputs.size() + 63) / 64)};
    layout.first_row = rows.size();
    for (std::size_t gate = 0; gate < block.gates.size(); gate = end_of_row(block, gate)) {
      add_row(block, gate, end_of_row(block, gate), layout.words);
    }
    layout.last_row = rows.size();
    for (const Gate& gate : block.gates) block_of[gate.out.number] = std::ssize(layouts);
    most_inputs = std::max(most_inputs, block.inputs.size());
    layouts.push_back(layout);
  }
  for (const Lit lit : requirements) {
    if (const int index = block_of[lit.var().number]; index >= 0) {
      layouts[index].required.push_back(lit);
    }
  }
}

void SlicedCircuit::add_row(const Block& block, std::size_t first_gate, std::size_t last_gate,
                            int words) {
  Row row{.negative = masks.size()};
  masks.resize(masks.size() + words);
  std::vector<std::uint64_t> sizes(block.inputs.size());
  std::uint64_t any = 0;
  std::uint64_t every = ~std::uint64_t{0};
  std::int64_t least_sum = 0;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const std::int64_t weight = block.weight(block.gates[first_gate].row, block.inputs[i]);
    masks[row.negative + i / 64] |= static_cast<std::uint64_t>(weight < 0) << (i % 64);
    least_sum += std::min<std::int64_t>(weight, 0);
    sizes[i] = std::abs(weight);
    any |= sizes[i];
    every &= sizes[i];
    row.largest = std::max(row.largest, std::abs(weight));
  }
  const int common = any == 0 ? 0 : std::countr_zero(any);
  row.largest >>= common;
  row.uniform = any == every && row.largest == 1;

  row.first_digit = digits.size();
  for (; any != 0; any &= any - 1) {
    const int digit = std::countr_zero(any);
    digits.push_back({digit - common, masks.size()});
    masks.resize(masks.size() + words);
    std::uint64_t* const mask = &masks[digits.back().mask];
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      mask[i / 64] |= (sizes[i] >> digit & 1) << (i % 64);
    }
  }
  row.last_digit = digits.size();

  row.first_threshold = thresholds.size();
  for (std::size_t gate = first_gate; gate < last_gate; ++gate) {
    const std::int64_t rounded_up = ((block.gates[gate].bound - least_sum - 1) >> common) + 1;
    thresholds.push_back({block.gates[gate].out, rounded_up});
  }
  row.last_threshold = thresholds.size();
  rows.push_back(row);
}

Effort batch_effort(const Circuit& circuit) {
  return 500 + 15 * Effort{circuit.variable_count} + weight_count(circuit) / 8;
}

}  // namespace bnn::search
