#include "lib/compile/class_circuit.hpp"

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
  const std::optional<int> logit = model_.logit_of(chosen);
  return logit ? std::optional(first_logit_ + *logit) : std::nullopt;
}

void ClassGates::expect_every_class() {
  // Bounds on a pair's difference say more to the engines, so few classes keep their pairs.
  constexpr int kMostPairedClasses = 64;
  const std::int64_t count = model_.class_count();
  if (count <= kMostPairedClasses || model_.graph.picks_from_softmax) return;
  std::int64_t spare = count * count;
  for (int logit = 0; logit < count; ++logit) {
    const std::optional<std::int64_t> levels = logits_.levels_to_rank(first_logit_ + logit);
    if (!levels || *levels > spare) return;
    spare -= *levels;
  }
  for (const bool most : {false, true}) {
    Ranking::Levels& levels = levels_[most ? 1 : 0];
    for (int logit = 0; logit < count; ++logit)
      levels.push_back(logits_.levels(first_logit_ + logit, most));
    rankings_.emplace_back(builder_, levels, model_.graph.head == Head::LastTopClass);
  }
}

template <typename IsStrict>
Truth ClassGates::beats_all(ClassIndex winner, double margin, IsStrict is_strict) {
  if (!rankings_.empty()) {
    const Lit must = rankings_[1].is_led_by(winner, levels_[0][winner.value], margin, is_strict);
    const Lit may = rankings_[0].is_led_by(winner, levels_[1][winner.value], margin, is_strict);
    std::string& knife_edge = builder_.circuit().legend.knife_edge;
    if (must != may && knife_edge.empty())
      knife_edge = outputs_name(model_.network.head, winner.value, std::nullopt);
    return {must, may};
  }
  std::vector<Truth> wins;
  for (ClassIndex loser; loser.value < model_.class_count(); ++loser.value) {
    if (loser == winner) continue;
    const bool strict = is_strict(loser);
    const Truth win =
        logits_.leads(logit_of(winner), logit_of(loser), class_order(model_.graph, margin, strict));
    wins.push_back(win);
    if (margin == 0 && win.is_sharp() && !win.must.is_constant()) {
      builder_.circuit().legend.outputs.push_back({copy_, winner, loser, strict, win.must});
    }
  }
  return builder_.all_of(wins);
}

Truth ClassGates::is(ClassIndex chosen) {
  const bool last_wins = model_.graph.head == Head::LastTopClass;
  return beats_all(chosen, 0, [&](ClassIndex other) {
    return ties_ == Ties::First && (other < chosen) != last_wins;
  });
}

Truth ClassGates::is_not(ClassIndex chosen) {
  if (ties_ == Ties::First) return ~is(chosen);
  return ~beats_all(chosen, 0, [](ClassIndex) { return true; });
}

Truth ClassGates::leads_all_by(ClassIndex chosen, double margin) {
  return beats_all(chosen, margin, [](ClassIndex) { return false; });
}

}  // namespace bnn
