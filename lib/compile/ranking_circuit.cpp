#include "lib/compile/ranking_circuit.hpp"

#include <algorithm>

namespace bnn {

Ranking::Ranking(Builder& builder, const Levels& rivals, bool last_wins_ties)
    : builder_(builder), own_places_(rivals.size()) {
  for (ClassIndex owner; owner.value < rivals.size(); ++owner.value) {
    const std::vector<LogitGates::Level>& own = rivals[owner.value];
    for (std::size_t i = 0; i < own.size(); ++i)
      places_.push_back(
          {own[i].value, owner, own[i].reached, i + 1 < own.size() ? own[i + 1].reached : kFalse});
  }
  std::ranges::sort(places_, [&](const Place& a, const Place& b) {
    if (a.value != b.value) return a.value > b.value;
    return last_wins_ties ? a.owner > b.owner : a.owner < b.owner;
  });
  Lit one = kFalse, two = kFalse;
  for (std::size_t index = 0; index < places_.size(); ++index) {
    Place& place = places_[index];
    // A class counts where its logit stops, and then `one` is another's doing.
    two = place.two = builder.at_least({{two, 3}, {place.reached}, {~place.passed}, {one}}, 3);
    one = place.one = builder.any({one, place.reached});
    own_places_[place.owner.value].push_back(index);
  }
}

Lit Ranking::is_led_by(ClassIndex winner, const std::vector<LogitGates::Level>& levels,
                       double margin, const IsStrict& is_strict) const {
  const std::vector<std::size_t>& own = own_places_[winner.value];
  std::vector<Lit> cases;
  for (const LogitGates::Level& level : levels) {
    const auto is_too_good = [&](const Place& rival) {
      return !leads_by(level.value, rival.value, margin, is_strict(rival.owner));
    };
    const std::size_t too_good =
        std::ranges::partition_point(places_, is_too_good) - places_.begin();
    if (too_good == 0) {
      cases.push_back(level.reached);
      break;
    }
    // No class is in those places, or the winner alone.
    const Place& last = places_[too_good - 1];
    const auto end = std::ranges::lower_bound(own, too_good);
    const Lit is_there = end == own.begin() ? kFalse : places_[end[-1]].reached;
    cases.push_back(
        builder_.at_least({{level.reached, 2}, {~last.two, 2}, {~last.one}, {is_there}}, 5));
  }
  return builder_.any(cases);
}

}  // namespace bnn
