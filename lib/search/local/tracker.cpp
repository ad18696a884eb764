// Incremental evaluation: a flipped signal adds one column of weights to the sums of each block
// that reads it, and only the gates that change are passed on.
#include "lib/search/local/tracker.hpp"

#include <algorithm>
#include <bit>

namespace bnn::search {

template <typename Toggle>
void Tracker::update(int block, Toggle on_change) {
  const Wiring::Layout& layout = wiring_->layouts[block];
  std::vector<Change>& changes = pending_[block];
  const int from = sides_[block];
  const int to = sides_[block] ^= 1;
  effort_ += 12 + std::ssize(changes) * (2 + layout.width / (layout.narrow ? 64 : 8));
  if (layout.narrow) {
    std::int16_t* const sums = &narrow_[to][layout.sums];
    add_lines(*layout.columns, changes, &narrow_[from][layout.sums], sums);
    const std::size_t first = layout.limits / kGroup;
    const std::size_t end = first + layout.tiers * layout.width / kGroup;
    compare_sums(sums, layout.width, &wiring_->limits[layout.limits], layout.tiers,
                 &bits_[to][first]);
    for (std::size_t word = first; word < end; ++word) {
      for (auto bits = bits_[to][word] ^ bits_[from][word]; bits != 0; bits &= bits - 1) {
        on_change(wiring_->outputs[word * kGroup + std::countr_zero(bits)]);
      }
    }
    effort_ += static_cast<Effort>(end - first);
  } else {
    std::int64_t* const sums = &wide_[to][layout.sums];
    if (layout.columns != nullptr) {
      add_lines(*layout.columns, changes, &wide_[from][layout.sums], sums);
    } else {
      *sums = wide_[from][layout.sums];
      for (const Change& change : changes) *sums += change.times;
    }
    const std::vector<Gate>& gates = wiring_->circuit.blocks[block].gates;
    for (const Gate& gate : gates) {
      if ((sum(block, gate.row) >= gate.bound) != holds(Lit(gate.out))) on_change(gate.out);
    }
    effort_ += std::ssize(gates);
  }
  changes.clear();
}

Tracker::Tracker(const Wiring& wiring, std::span<const std::uint8_t> free_values)
    : wiring_(&wiring),
      values_(wiring.places.size()),
      sides_(wiring.layouts.size()),
      pending_(wiring.layouts.size()),
      dirty_(wiring.layouts.size() / 64 + 1) {
  for (const int side : {0, 1}) {
    narrow_[side].resize(wiring.narrow_sums);
    wide_[side].resize(wiring.wide_sums);
    bits_[side].resize(wiring.limits.size() / kGroup);
  }
  std::copy(free_values.begin(), free_values.end(), values_.begin());
  std::vector<Change> changes;
  for (int block = 0; block < wiring.layouts.size(); ++block) {
    const std::vector<BlockInput>& inputs = wiring.circuit.blocks[block].inputs;
    changes.resize(inputs.size());
    std::size_t count = 0;
    for (const BlockInput& input : inputs) {
      changes[count] = {input.column, input.scale};
      count += holds(input.lit) ? 1 : 0;
    }
    changes.resize(count);
    changes.swap(pending_[block]);
    update(block, [&](Var var) { values_[var.number] = 1; });
    changes.swap(pending_[block]);
  }
}

void Tracker::toggle(Var var) {
  const std::int64_t sign = 2 * (values_[var.number] ^= 1) - 1;
  changed_.push_back(var);
  for (const Wiring::Reader& reader : wiring_->readers_of(var)) {
    Change& change = pending_[reader.block].emplace_back();
    change.line = reader.column;
    change.times = sign * reader.scale;
    dirty_[reader.block / 64] |= std::uint64_t{1} << (reader.block % 64);
  }
}

void Tracker::flip(std::span<const Var> variables) {
  changed_.clear();
  updated_.clear();
  for (const Var var : variables) toggle(var);
  for (std::size_t word = 0; word < dirty_.size(); ++word) {
    while (dirty_[word] != 0) {
      const int block = static_cast<int>(64 * word) + std::countr_zero(dirty_[word]);
      dirty_[word] &= dirty_[word] - 1;
      updated_.push_back(block);
      update(block, [&](Var var) { toggle(var); });
    }
  }
  effort_ += 40 + 4 * std::ssize(changed_) + std::ssize(dirty_) / 2;
}

void Tracker::undo() {
  for (const Var var : changed_) values_[var.number] ^= 1;
  for (const int block : updated_) sides_[block] ^= 1;
  changed_.clear();
  updated_.clear();
}

}  // namespace bnn::search
