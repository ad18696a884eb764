// The trusted core: checks an LRAT proof step by step. It searches for nothing, and shares no code
// with the encoder or the engines. Memory follows the clauses that have not been erased.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "lib/proof/check/lrat_sink.hpp"
#include "lib/proof/check/sparse_table.hpp"

namespace bnn::proof {

// A step that does not hold throws InvalidProof, after which the checker is of no further use.
class LratChecker final : public LratSink {
 public:
  // The formula's clauses, in order and before any step.
  void add_original(Literals clause);
  void derive(ClauseId id, Literals lemma, ClauseIds hints) override;
  void erase(ClauseIds ids) override;

  // Whether a step has derived the empty clause.
  bool refuted() const { return refuted_; }
  std::int64_t lemmas() const { return lemmas_; }
  std::int64_t hints() const { return hints_; }

 private:
  // A literal is 2 * variable + sign, with variables numbered from 2 as they first appear.
  using Code = std::uint32_t;
  // Up to four literals, padded with one that is always false; or kLong and an index.
  using Slot = std::array<Code, 4>;
  static constexpr Code kAbsent = 0, kLong = 1, kAlwaysFalse = 2;

  Code code_of(std::int32_t literal);
  void read(Literals clause);
  void store(ClauseId id);
  const Slot& slot_of(ClauseId id) const;
  std::span<const Code> codes_of(const Slot& slot) const;

  bool assume_false(std::span<const Code> clause, Code except);
  ClauseIds propagate(ClauseIds hints);
  void backtrack(std::size_t length);
  void check_resolvents(Code pivot, ClauseIds hints);

  SparseTable<Code> codes_;
  SparseTable<Slot> slots_;
  std::vector<std::vector<Code>> long_clauses_;
  std::vector<Code> unused_long_;
  std::vector<std::uint32_t> occurrences_ = std::vector<std::uint32_t>(4);  // by literal

  std::vector<std::uint8_t> not_false_ = std::vector<std::uint8_t>(4);  // by literal
  std::vector<Code> falsified_;  // the first trail_length_ entries count
  std::size_t trail_length_ = 0;
  std::vector<Code> clause_;

  ClauseId last_id_ = 0;
  bool refuted_ = false;
  std::int64_t lemmas_ = 0, hints_ = 0;
};

}  // namespace bnn::proof
