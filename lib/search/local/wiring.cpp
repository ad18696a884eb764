#include "lib/search/local/wiring.hpp"

#include <algorithm>
#include <numeric>

#include "lib/base/control.hpp"

namespace bnn::search {

Wiring::Wiring(const Circuit& of) : circuit(of), matrices(of), places(of.variable_count + 1) {
  for (const Block& block : circuit.blocks) {
    for (std::int32_t gate = 0; gate < block.gates.size(); ++gate) {
      places[block.gates[gate].out.number] = {static_cast<std::int32_t>(layouts.size()), gate};
    }
    lay_out(block);
  }
  link_readers();
}

void Wiring::lay_out(const Block& block) {
  throw_if_stopped();
  Layout layout;
  if (block.weights) {
    layout.columns = &matrices.of(block)->columns;
    layout.width = layout.columns->width;
    std::int64_t reach = 0;
    for (const BlockInput& input : block.inputs) reach += std::abs(input.scale);
    layout.narrow = reach <= INT16_MAX / std::max(layout.columns->largest, 1);
  }
  std::size_t& sums = layout.narrow ? narrow_sums : wide_sums;
  layout.sums = sums;
  sums += layout.width;
  if (layout.narrow) add_tiers(block, layout);
  layouts.push_back(layout);
}

void Wiring::add_tiers(const Block& block, Layout& layout) {
  layout.limits = limits.size();
  std::vector<int> gates_in_row(layout.width);
  for (const Gate& gate : block.gates) {
    const int tier = gates_in_row[gate.row]++;
    if (tier == layout.tiers) {
      ++layout.tiers;
      limits.resize(limits.size() + layout.width, INT16_MAX);
      outputs.resize(limits.size());
    }
    const std::size_t at = layout.limits + std::size_t{1} * tier * layout.width + gate.row;
    limits[at] = static_cast<std::int16_t>(Interval{INT16_MIN, INT16_MAX}.nearest(gate.bound - 1));
    outputs[at] = gate.out;
  }
}

void Wiring::link_readers() {
  first_reader.resize(circuit.variable_count + 3);
  for (const Block& block : circuit.blocks) {
    for (const BlockInput& input : block.inputs) ++first_reader[input.lit.var().number + 2];
  }
  std::partial_sum(first_reader.begin(), first_reader.end(), first_reader.begin());
  readers = std::make_unique_for_overwrite<Reader[]>(first_reader.back());
  for (std::int32_t block = 0; block < circuit.blocks.size(); ++block) {
    for (const BlockInput& input : circuit.blocks[block].inputs) {
      readers[first_reader[input.lit.var().number + 1]++] = {
          block, input.column, input.lit.negated() ? -input.scale : input.scale};
    }
  }
}

}  // namespace bnn::search
