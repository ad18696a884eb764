// Unit propagation with two watched literals, for turning DRAT into LRAT. Clauses that the
// refutation is known to need (the core) are tried first, which keeps the core small
// (Wetzler, Heule and Hunt 2014).
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "lib/proof/check/lrat_sink.hpp"
#include "lib/proof/check/sparse_table.hpp"

namespace bnn::proof {

class Propagator {
 public:
  using Code = std::uint32_t;    // 2 * variable + sign, numbered as they first appear
  using Clause = std::uint32_t;  // a place in the arena
  static constexpr Clause kNone = 0;

  Code code_of(std::int32_t literal);
  std::int32_t literal_of(Code code) const;
  std::size_t code_count() const { return values_.size(); }

  // The clause is not watched yet. Its tag is the caller's.
  Clause store(std::span<const Code> codes, std::uint32_t tag);
  std::span<Code> codes(Clause clause) { return {&arena_[clause + kHeader], arena_[clause]}; }
  std::uint32_t tag(Clause clause) const { return arena_[clause + 1]; }

  // Moves the best two literals to the front: those not false, else those falsified last.
  void order_for_watching(Clause clause);
  // Clauses of one literal are never watched.
  void watch(Clause clause, bool core);
  void unwatch(Clause clause, bool core);

  int value(Code code) const { return values_[code]; }
  Clause& reason(Code code) { return reasons_[code / 2]; }
  std::size_t position(Code code) const { return positions_[code / 2]; }
  const std::vector<Code>& trail() const { return trail_; }

  void assign(Code code, Clause reason);
  // A false clause, or kNone.
  Clause propagate();
  void backtrack(std::size_t length);

 private:
  static constexpr std::uint32_t kHeader = 2;  // size and tag
  struct Watch {
    Clause clause;
    Code blocker;
  };

  Clause visit(Code falsified, bool core);

  SparseTable<Code> codes_;
  std::vector<std::int32_t> variables_ = {0};
  std::vector<std::uint32_t> arena_ = {0};
  std::array<std::vector<std::vector<Watch>>, 2> watches_;  // by core, then by literal

  std::vector<std::int8_t> values_ = {0, 0};
  std::vector<Clause> reasons_ = {kNone};
  std::vector<std::uint32_t> positions_ = {0};
  std::vector<Code> trail_;
  std::array<std::size_t, 2> visited_{};  // by core: how much of the trail has been propagated
};

}  // namespace bnn::proof
