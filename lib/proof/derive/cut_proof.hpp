// A whole proof that a query has no witness: the derivation of its circuit, and a `rup` step for
// each leaf of the cut engine's tree, or of a tree on the inputs where that is smaller.
#pragma once

#include <optional>

#include "lib/proof/derive/defined_circuit.hpp"
#include "lib/search/cut/refutation_log.hpp"
#include "lib/search/decider.hpp"

namespace bnn::proof {

// Writes down a tree on a circuit that has been linked. The prover checks no further step.
class TreeSteps final : public search::RefutationLog {
 public:
  TreeSteps(Prover& prover, const DefinedCircuit& circuit);
  void combine(std::span<const Term> multiples) override;
  void remember(std::span<const Lit> nogood) override { rule_out(nogood); }
  void refute(std::span<const Lit> decisions) override;

 private:
  struct Lemma {
    Id id;
    std::size_t decisions;
  };

  Id rule_out(std::span<const Lit> lits);

  Prover& prover_;
  const DefinedCircuit& circuit_;
  std::vector<Lemma> lemmas_;
  Clause clause_;
  std::vector<Id> spent_;
};

// The query's circuit for some reading, without what a proof cannot follow.
Circuit compile_for_proof(const Query& query);

// Those of that circuit.
LogitWindows windows_for_proof(const Query& query);

// False, with the proof left unfinished, if the engine gives up or needs more effort.
bool write_cut_proof(const Query& query, const LogitWindows& windows, ProofSink& sink,
                     std::optional<search::Effort> most);

}  // namespace bnn::proof
