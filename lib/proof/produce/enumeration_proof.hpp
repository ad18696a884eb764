// An LRAT proof that tries every assignment of the free variables, without a solver.
//
// Many assignments give the same pattern of a layer's outputs, the more so the deeper the layer.
// So the cases are pushed through the stages first, and equal patterns merge. Then, from the last
// stage back, each pattern gets one lemma, "these inputs lead to a conflict", by unit propagation
// up to the lemma of the pattern that it turns into. A lemma keeps only the inputs that its hints
// read, so it may serve many patterns, and is written once.
#pragma once

#include <optional>
#include <vector>

#include "lib/base/control.hpp"
#include "lib/proof/produce/case_split.hpp"
#include "lib/proof/produce/stages.hpp"

namespace bnn::proof {

class EnumerationProof {
 public:
  // Plans the proof, as far as its binary form stays within `most_bytes`. Fails if the circuit has
  // a model. The arguments must outlive the object.
  EnumerationProof(const Circuit& circuit, const EncodedCircuit& formula, double most_bytes,
                   int threads);

  bool within_reach() const { return within_reach_; }
  // Out of reach, it counts only what was seen of the proof.
  double estimated_bytes() const { return bytes_; }
  std::size_t free_variables() const { return stages_.front().inputs.size(); }

  struct Rest {
    ClauseList clauses;
    ClauseId last_id = 0;
  };
  // The steps do not depend on the number of threads. Under a budget they leave a rest: lemmas
  // that rule out all within the budget, and the budget's clauses, for a solver to refute.
  std::optional<Rest> write(LratSink& sink) const;

 private:
  struct Patterns {
    std::vector<Cube> cubes;
    std::vector<std::int32_t> next;  // in the next stage; negative where an assertion is false
  };
  struct Lemmas {
    std::vector<Lemma> distinct;
    std::vector<std::int32_t> of_pattern;
  };

  std::optional<std::vector<Cube>> list_cases(double most_bytes);
  bool plan(double most_bytes);
  std::vector<Cube> advance(std::size_t stage);
  std::optional<Lemmas> write_stage(std::size_t stage, const Lemmas& later, ClauseId& last_id,
                                    LratSink& sink) const;
  void add_budget_clauses(ClauseList& clauses) const;

  const Circuit& circuit_;
  const EncodedCircuit& formula_;
  int threads_;
  std::vector<Stage> stages_;
  CaseSplit split_;
  std::vector<Patterns> patterns_;    // by stage
  std::vector<double> bytes_before_;  // by stage: the estimate for the stages before it
  double bytes_ = 0;
  bool within_reach_ = false;
};

}  // namespace bnn::proof
