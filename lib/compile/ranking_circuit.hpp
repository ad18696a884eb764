// The top one of many classes, without a gate for each pair of them. All levels of all logits are
// sorted, and two running gates say whether one class, or two, have reached a level so far.
#pragma once

#include <functional>
#include <vector>

#include "lib/compile/logit_circuit.hpp"
#include "lib/query/query.hpp"

namespace bnn {

class Ranking {
 public:
  // For each class, the levels of its logit.
  using Levels = std::vector<std::vector<LogitGates::Level>>;
  using IsStrict = std::function<bool(ClassIndex rival)>;

  Ranking(Builder& builder, const Levels& rivals, bool last_wins_ties);

  // Whether a logit with these levels leads all rivals but `winner` by the margin. The lead may be
  // strict over all of them, over none, or over those that win a tie.
  Lit is_led_by(ClassIndex winner, const std::vector<LogitGates::Level>& levels, double margin,
                const IsStrict& is_strict) const;

 private:
  struct Place {
    float value = 0;
    ClassIndex owner;
    Lit reached, passed;  // this level of the owner, and its next
    Lit one, two;         // so many classes have reached this place or an earlier one
  };

  Builder& builder_;
  std::vector<Place> places_;                         // the best first
  std::vector<std::vector<std::size_t>> own_places_;  // by class, ascending
};

}  // namespace bnn
