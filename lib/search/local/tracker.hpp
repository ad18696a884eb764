#pragma once

#include <array>
#include <span>
#include <vector>

#include "lib/search/decider.hpp"
#include "lib/search/local/wiring.hpp"

namespace bnn::search {

// The value of every sum and gate at one point, kept up to date as the point moves.
class Tracker {
 public:
  Tracker(const Wiring& wiring, std::span<const std::uint8_t> free_values);

  // Flips these free variables, each named once, and follows the change to its end.
  void flip(std::span<const Var> variables);
  // Takes back the last flip.
  void undo();

  bool holds(Lit lit) const { return (values_[lit.var().number] != 0) != lit.negated(); }
  std::int64_t sum(int block, int row) const {
    const Wiring::Layout& layout = wiring_->layouts[block];
    const std::size_t at = layout.sums + (layout.columns != nullptr ? row : 0);
    return layout.narrow ? narrow_[sides_[block]][at] : wide_[sides_[block]][at];
  }
  Effort effort() const { return effort_; }

 private:
  void toggle(Var var);
  template <typename Toggle>
  void update(int block, Toggle on_change);

  const Wiring* wiring_;
  std::vector<std::uint8_t> values_;
  // An update writes to the block's other side, so that undoing it copies nothing.
  std::vector<std::uint8_t> sides_;
  std::array<std::vector<std::int16_t>, 2> narrow_;
  std::array<std::vector<std::int64_t>, 2> wide_;
  std::array<std::vector<std::uint32_t>, 2> bits_;
  std::vector<std::vector<Change>> pending_;  // for each block
  std::vector<std::uint64_t> dirty_;          // one bit for each block
  std::vector<Var> changed_;
  std::vector<int> updated_;
  Effort effort_ = 0;
};

}  // namespace bnn::search
