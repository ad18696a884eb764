#include "lib/property/class_circuit.hpp"

namespace bnn {

ClassGates::ClassGates(Builder& builder, LogitGates& logits, int first_logit, const Model& model,
                       Ties ties, int copy)
    : builder_(builder),
      logits_(logits),
      first_logit_(first_logit),
      model_(model),
      ties_(ties),
      copy_(copy) {}

std::optional<int> ClassGates::logit_of(ClassIndex chosen) const {
  if (model_.graph.logit_count > 1) return first_logit_ + chosen.value;
  return chosen.value == 1 ? std::optional(first_logit_) : std::nullopt;
}

template <typename IsStrict>
Lit ClassGates::beats_all(ClassIndex winner, double margin, IsStrict is_strict) {
  std::vector<Lit> wins;
  for (ClassIndex loser; loser.value < model_.class_count(); ++loser.value) {
    if (loser == winner) continue;
    const bool strict = is_strict(loser);
    const Lit lit = logits_.leads(logit_of(winner), logit_of(loser), margin, strict);
    wins.push_back(lit);
    if (margin == 0 && !lit.is_constant()) {
      builder_.circuit().legend.outputs.push_back({copy_, winner, loser, strict, lit});
    }
  }
  return builder_.all(wins);
}

Lit ClassGates::may_be(ClassIndex chosen) {
  const bool last_wins = model_.graph.head == Head::LastTopClass;
  return beats_all(chosen, 0, [&](ClassIndex other) {
    return ties_ == Ties::First && (other < chosen) != last_wins;
  });
}

Lit ClassGates::may_not_be(ClassIndex chosen) {
  if (ties_ == Ties::First) return ~may_be(chosen);
  return ~beats_all(chosen, 0, [](ClassIndex) { return true; });
}

Lit ClassGates::leads_all_by(ClassIndex chosen, double margin) {
  return beats_all(chosen, margin, [](ClassIndex) { return false; });
}

}  // namespace bnn
