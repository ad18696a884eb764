// The circuit's literal that each variable of the plain translation has been proved equal to, and
// the steps that carry an inequality over to those.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "lib/circuit/linear_sum.hpp"
#include "lib/proof/derive/defined_circuit.hpp"

namespace bnn::proof {

class Images {
 public:
  Images(Prover& prover, const DefinedCircuit& circuit);

  // The literal itself, until it has another.
  Lit of(Lit plain) const;
  // The clauses say that `plain` implies `image`, and the converse. Constants need neither.
  void set(Lit plain, Lit image, Id if_true = kTrivial, Id if_false = kTrivial);

  // A plain gate that the circuit has no use for can still be the image of its like.
  void adopt(const pb::Outline::Gate& gate) { adopted_.emplace(lit_of(gate.out).var(), gate.id); }

  // The terms of an inequality on the images, but for that of the literal which implies it.
  std::vector<Term> terms_of(Id id, Lit condition) const;
  // The same as a step. Variables with constant images stay, since propagation has set them.
  Combination substituted(Id id) const;

  // Proves `from => to`, where `from` implies the inequality and that is much like the gate `to`.
  std::optional<Id> imply(Id id, Lit from, Lit to, int most_cases = 256);

 private:
  struct Image {
    Lit lit;
    Id if_true = kTrivial, if_false = kTrivial;
  };

  Prover& prover_;
  const DefinedCircuit& circuit_;
  std::vector<Image> images_;
  std::map<Var, Id> adopted_;
};

// Adds two inequalities so that their lightest opposite terms cancel, and with them all that are in
// the same ratio. Nothing if they have none.
std::optional<Id> cancel(Prover& prover, Id first, Id second);

// The literals of these inequalities, each one's heaviest first.
std::vector<Lit> literals_of(const Prover& prover, std::initializer_list<Id> ids);

}  // namespace bnn::proof
