// The steps of an LRAT proof (Cruz-Filipe, Heule, Hunt, Kaufmann and Schneider-Kamp 2017).
#pragma once

#include <cstdint>
#include <span>

#include "lib/proof/check/invalid_proof.hpp"

namespace bnn::proof {

// A formula's clauses are numbered from 1, and each lemma takes a higher number than the last.
using ClauseId = std::int32_t;
// DIMACS literals.
using Literals = std::span<const std::int32_t>;
using ClauseIds = std::span<const ClauseId>;

class LratSink {
 public:
  virtual ~LratSink() = default;
  // With the lemma assumed false, each hint leaves one literal, until one leaves none. In a RAT
  // step, a negated number starts the hints for the resolvent with that clause.
  virtual void derive(ClauseId id, Literals lemma, ClauseIds hints) = 0;
  virtual void erase(ClauseIds ids) = 0;
};

}  // namespace bnn::proof
