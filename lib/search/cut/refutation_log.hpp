// The steps of a refutation by branching, for whoever writes them down as a proof.
#pragma once

#include <cstdint>
#include <span>

#include "lib/circuit/literal.hpp"

namespace bnn::search {

// A gate's literal stands for the inequality that it implies, on its row's LinearSum and reduced
// bound. Unit propagation is over these, and over these clauses: the requirements; the order of
// each choice; that a gate implies the next lower one of its row; and that the gate which reads a
// knife edge's variable lies between the edge's `must` and `may`.
class RefutationLog {
 public:
  virtual ~RefutationLog() = default;

  // Each term is the literal of a first-layer gate and a multiplier. The sum of their inequalities
  // is needed only up to the next refute().
  virtual void combine(std::span<const Term> multiples) = 0;

  // That sum rules out these literals together, which is a clause from now on.
  virtual void remember(std::span<const Lit> nogood) = 0;

  // Unit propagation from these literals, with the earlier refutations as clauses, has a conflict.
  // Earlier ones that start with these literals are no longer needed. The last one is empty.
  virtual void refute(std::span<const Lit> decisions) = 0;
};

}  // namespace bnn::search
