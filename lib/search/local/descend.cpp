// Frank-Wolfe steps on a distribution over points. Each axis holds a share for each of its
// candidate states. A step asks the mean field for a gradient, finds the point within the budget
// that is best for that gradient, and shifts the shares towards it. The likeliest point is then
// checked on the exact circuit.
#include "lib/search/local/descend.hpp"

#include <algorithm>

#include "lib/base/control.hpp"

namespace bnn::search {
namespace {

// The entries, at most one for an axis, with nearly the largest gain that the budget affords.
std::vector<int> best_entries(const Space& space, const Candidates& candidates,
                              const std::vector<float>& gains) {
  const std::vector<Candidates::Entry>& entries = candidates.entries;
  std::vector<std::pair<float, int>> order;
  for (int entry = 0; entry < entries.size(); ++entry) {
    const float price = static_cast<float>(entries[entry].cost) + 1e-3F;
    if (gains[entry] > 0) order.emplace_back(-gains[entry] / price, entry);
  }
  if (space.budget) std::sort(order.begin(), order.end());
  std::vector<int> chosen(space.axis_count(), -1);
  std::int64_t spent = 0;
  for (const auto& ranked : order) {
    const int entry = ranked.second;
    int& held = chosen[entries[entry].axis];
    const std::int64_t more = entries[entry].cost - (held < 0 ? 0 : entries[held].cost);
    if ((held >= 0 && gains[held] >= gains[entry]) || !space.affords(spent + more)) continue;
    held = entry;
    spent += more;
  }
  return chosen;
}

class Descent {
 public:
  Descent(Run& run, const Candidates& candidates)
      : run_(run),
        space_(run.cursor.space()),
        candidates_(candidates),

        shares_(candidates.entries.size()),
        gains_(shares_.size()) {
    for (int entry = 0; entry < shares_.size(); ++entry) {
      const Candidates::Entry& candidate = candidates.entries[entry];
      shares_[entry] = run.cursor.state(candidate.axis) == candidate.state ? 1 : 0;
    }
  }

  void step(float rate, float blur) {
    update_gains(blur);
    for (float& share : shares_) share *= 1 - rate;
    for (const int entry : best_entries(space_, candidates_, gains_)) {
      if (entry >= 0) shares_[entry] += rate;
    }
    // A budget is there to be spent, even on states that are less likely than home.
    const std::vector<int> likeliest =
        best_entries(space_, candidates_, space_.budget ? shares_ : leads());
    for (int axis = 0; axis < space_.axis_count(); ++axis) {
      const int entry = likeliest[axis];
      run_.cursor.put(axis, entry < 0 ? space_.home[axis] : candidates_.entries[entry].state);
    }
    run_.cursor.settle();
  }

 private:
  float direction(Var var) const { return space_.home_values[var.number] != 0 ? -1 : 1; }

  // How much likelier each candidate is than its axis's home.
  std::vector<float> leads() const {
    std::vector<float> at_home(space_.axis_count(), 1);
    for (int entry = 0; entry < shares_.size(); ++entry) {
      at_home[candidates_.entries[entry].axis] -= shares_[entry];
    }
    std::vector<float> result = shares_;
    for (int entry = 0; entry < shares_.size(); ++entry) {
      result[entry] -= at_home[candidates_.entries[entry].axis];
    }
    return result;
  }

  void update_gains(float blur) {
    std::vector<float> chances(space_.home_values.begin(), space_.home_values.end());
    for (int entry = 0; entry < shares_.size(); ++entry) {
      for (const Var var : candidates_.moves[entry]) {
        chances[var.number] += direction(var) * shares_[entry];
      }
    }
    for (float& chance : chances) chance = std::clamp(chance, 0.0F, 1.0F);
    run_.field.forward(chances, blur);
    const std::vector<float>& gradient =
        run_.field.gradient(run_.loss.wishes(run_.cursor.tracker()));
    constexpr float kMomentum = 0.5F;
    for (int entry = 0; entry < gains_.size(); ++entry) {
      gains_[entry] *= kMomentum;
      for (const Var var : candidates_.moves[entry]) {
        gains_[entry] += direction(var) * gradient[var.number];
      }
    }
  }

  Run& run_;
  const Space& space_;
  const Candidates& candidates_;

  std::vector<float> shares_, gains_;  // for each candidate
};

}  // namespace

Candidates::Candidates(const Space& space) {
  std::vector<Var> flips;
  for (int axis = 0; axis < space.axis_count(); ++axis) {
    const std::int64_t home = space.home[axis];
    // A raw value gains in proportion to its change. Where that is free, only the ends can be best.
    const bool ends_only =
        space.axes[axis].is_binary() && (!space.budget || space.circuit->norm == Norm::Zero);
    for (const int direction : {-1, 1}) {
      const std::int64_t room = direction < 0 ? home : space.state_count(axis) - 1 - home;
      for (std::int64_t length = room; length > 0; length = ends_only ? 0 : length * 2 / 3) {
        const std::int64_t state = home + direction * length;
        if (!space.affords(space.cost(axis, state))) continue;
        entries.push_back({axis, state, space.cost(axis, state)});
        flips.clear();
        space.add_differences(axis, home, state, flips);
        moves.add(flips);
      }
    }
  }
}

bool descend(Run& run, const Candidates& candidates, int steps, float haze) {
  Descent descent(run, candidates);

  float least = run.loss.measure(run.cursor.tracker());
  std::vector<std::int64_t> best = run.cursor.states();
  for (int step = 0; step < steps && least > 0 && !stopped(); ++step) {
    // Steps start long and blurred, and end short and sharp. The rate is Frank and Wolfe's 2 / k,
    // with a floor so that the point keeps moving; a blur is a signal's variance.
    constexpr float kLeastRate = 0.3F, kLastBlur = 0.002F, kEarlyBlur = 0.015F;
    const float left = 1 - static_cast<float>(step) / static_cast<float>(steps);
    descent.step(std::max(kLeastRate, 2 / static_cast<float>(step + 4)),
                 (kLastBlur + kEarlyBlur * left) * haze);
    const float loss = run.loss.measure(run.cursor.tracker());
    if (loss >= least) continue;
    least = loss;
    best = run.cursor.states();
  }
  for (int axis = 0; axis < best.size(); ++axis) run.cursor.put(axis, best[axis]);
  run.cursor.settle();
  return least == 0;
}

}  // namespace bnn::search
