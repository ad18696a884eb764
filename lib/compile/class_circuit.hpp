// Which class is on top, as gates.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "lib/compile/ranking_circuit.hpp"
#include "lib/query/query.hpp"

namespace bnn {

class ClassGates {
 public:
  // The model's logits start at `first_logit` among those of `logits`.
  ClassGates(Builder& builder, LogitGates& logits, int first_logit, const Model& model, Ties ties,
             int copy);

  // Ranks the classes from here on, if that takes fewer gates than comparing all pairs.
  void expect_every_class();

  // Under Ties::Violate both hold for each class of a tie.
  Truth is(ClassIndex chosen);
  Truth is_not(ClassIndex chosen);
  Truth leads_all_by(ClassIndex chosen, double margin);

 private:
  std::optional<int> logit_of(ClassIndex chosen) const;
  template <typename IsStrict>
  Truth beats_all(ClassIndex winner, double margin, IsStrict is_strict);

  Builder& builder_;
  LogitGates& logits_;
  int first_logit_;
  const Model& model_;
  Ties ties_;
  int copy_;
  // By the least that each logit is in any reading, and by the most.
  std::array<Ranking::Levels, 2> levels_;
  std::vector<Ranking> rankings_;
};

}  // namespace bnn
