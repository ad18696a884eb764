// Gates and partial sums as the prime covers of their truth tables: a clause for each conjunction
// that makes one hold, and for each that makes it fail. That takes no helper variables, and
// propagates what operands have in common (after Een, Mishchenko and Sorensson 2007).
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "lib/encode/cones.hpp"
#include "lib/encode/counters.hpp"

namespace bnn {

// Defines a gate of few operands by clauses on those alone; false if that takes too many.
bool define_by_operands(Gates& gates, Lit out, const LinearSum& sum, std::int64_t bound);

class Tabulator {
 public:
  Tabulator(const Circuit& circuit, const CircuitShape& shape, Gates& gates);

  // The constant or earlier literal that a gate turned out to be, or else the literal itself.
  Lit replacement(Lit lit) const { return replacements_[lit.var().number] ^ lit.negated(); }
  void replace_operands(LinearSum& sum) const;

  // To be called for every gate, in order. Defines it if it is constant, or has a cover over the
  // cut of at most so many clauses.
  bool define(Var out, const LinearSum& sum, std::int64_t bound, double most_clauses);

  // A totalizer for a hidden gate. Terms that depend on the same few variables make one leaf, which
  // has only the values that they can take together.
  std::vector<Lit> count(const LinearSum& sum, Bounds bounds);

 private:
  // A literal for the function: a constant, a known one, or else `out`, or else a new one.
  std::optional<Lit> literal_for(TruthTable table, const Support& support, std::size_t most_clauses,
                                 std::optional<Lit> out = {});

  Gates& gates_;
  Cones cones_;
  std::vector<Lit> replacements_;  // by variable number
  std::map<Cover, Lit> known_;
};

}  // namespace bnn
