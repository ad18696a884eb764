// The two ends of a proof by cases over the free variables: listing the cases, and resolving their
// lemmas into the empty clause.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "lib/proof/produce/cube.hpp"
#include "lib/proof/produce/stages.hpp"

namespace bnn::proof {

// A clause of the proof. Its cube is what it rules out.
struct Lemma {
  ClauseId id = 0;
  Cube cube;
};

class CaseSplit {
 public:
  CaseSplit(const Circuit& circuit, const Stage& first_stage);

  // About how many cases there are, where that is quicker to tell than to list them.
  std::optional<double> count() const;

  struct Cases {
    std::vector<Cube> cubes;
    bool complete = false;
  };
  // The assignments that are within the budget and that no clause on the free variables alone
  // rules out, in lexicographic order. It stops once there are more than `most`.
  Cases list(std::size_t most) const;

  // Given the lemma of each listed case, derives the empty clause. Where the budget left gaps
  // between the cases, it gives the lemmas that remain instead.
  std::optional<ClauseList> resolve(std::span<const Cube> cases,
                                    const std::function<const Lemma&(std::size_t)>& lemma_of,
                                    ClauseId& last_id, LratSink& sink) const;

 private:
  struct Resolver;

  // Nothing if a rule forbids the assignment.
  std::optional<Cube> case_of(const Assignment& assignment) const;
  // A clause that the first `depth` + 1 variables make false, and fewer would not.
  const Lemma* ruled_out(const Cube& cube, int depth) const;

  const Circuit& circuit_;
  const std::vector<Var>& variables_;
  struct Rule {
    Lemma lemma;
    std::vector<Lit> clause;
  };
  std::vector<std::vector<Rule>> rules_;  // by their last variable
};

}  // namespace bnn::proof
