// From DRAT to trimmed LRAT by backward checking: run the proof forward until unit propagation
// finds a conflict, then undo it step by step, and find hints for just the lemmas that are needed.
// Every literal fixed on the way becomes a unit lemma, so that its reasons are listed only once.
// Nothing here is trusted: the result goes through LratChecker.
#pragma once

#include <unordered_map>
#include <vector>

#include "lib/base/control.hpp"
#include "lib/proof/check/lrat_sink.hpp"
#include "lib/proof/produce/propagator.hpp"

namespace bnn::proof {

class DratTrimmer {
 public:
  // The formula's clauses come first.
  void add_original(ClauseId id, Literals clause);
  void add_lemma(Literals lemma);
  // Deleting a clause that is not there does nothing.
  void erase(Literals clause);

  // Writes the refutation, with lemmas numbered above `last_id`. Fails if there is none.
  void finish(ClauseId last_id, LratSink& sink);

 private:
  using Code = Propagator::Code;
  using Clause = Propagator::Clause;
  using Index = std::int32_t;  // of an entry, from 1

  struct Entry {
    Clause clause = Propagator::kNone;
    ClauseId id = 0;
    Code pivot = 0;  // the first literal as written
    bool active = true, core = false;
  };
  struct Step {
    enum class Kind : std::uint8_t { Original, Lemma, Unit, Erase };
    Kind kind;
    Index entry;
    Clause reason = Propagator::kNone;  // Unit
  };
  // A needed lemma, with the clauses that it is the last to use.
  struct Derivation {
    Index entry;
    std::vector<Index> hints, last_uses;
  };

  std::uint64_t read(Literals clause);
  Index new_entry(std::span<const Code> codes);
  void add(Literals clause, Step::Kind kind, ClauseId id);
  void settle(Clause clause);
  void record_units(std::size_t from);

  void undo(const Step& step);
  void use(Clause clause);
  void use_with_units(Clause clause, Code except);
  bool explain(std::span<const Code> clause);
  void use_reasons(Clause conflict, std::size_t root_length);
  bool explain_resolvents(const Entry& entry);
  void list_core_clause(Index index);
  void write(ClauseId last_id, LratSink& sink);

  Propagator solver_;
  std::vector<Entry> entries_{1};
  std::vector<Step> steps_;
  std::unordered_multimap<std::uint64_t, Index> by_hash_;
  Clause conflict_ = Propagator::kNone;
  std::int64_t lemma_count_ = 0;

  std::vector<Derivation> derivations_;        // the last step first
  std::vector<std::vector<Index>> core_with_;  // by literal; kept from the first RAT step on
  std::vector<Code> codes_;
  std::vector<bool> seen_;  // by variable
};

}  // namespace bnn::proof
