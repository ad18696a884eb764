// The temperature is a fraction of the mean uphill step seen so far, so it suits any network. It
// falls as the run goes on.
#include "lib/search/local/anneal.hpp"

#include <cmath>

#include "lib/base/control.hpp"

namespace bnn::search {
namespace {

std::span<const float> gradient_at_cursor(Run& run) {
  constexpr float kChange = 0.02F, kBlur = 0.005F;
  std::vector<float> chances(run.cursor.space().home_values.size());
  for (Var var; var.number < chances.size(); ++var.number) {
    chances[var.number] = run.cursor.tracker().holds(Lit(var)) ? 1 - kChange : kChange;
  }
  run.field.forward(chances, kBlur);
  return run.field.gradient(run.loss.wishes(run.cursor.tracker()));
}

}  // namespace

Neighbourhood::Neighbourhood(const Space& space)
    : space_(space),
      turns_(space),
      movable_(space.movable_axes()),
      partners_(space.axes.size(), -1) {
  for (int axis = 1; axis < space.axis_count(); ++axis) {
    if (space.axes[axis].side != 1 || space.axes[axis].input != space.axes[axis - 1].input)
      continue;
    partners_[axis] = axis - 1;
    partners_[axis - 1] = axis;
  }
}

std::int64_t Neighbourhood::other_state(const Cursor& cursor, int axis, Random& random) const {
  const std::int64_t last = space_.state_count(axis) - 1;
  const std::int64_t now = cursor.state(axis);
  if (last == 1) return 1 - now;
  const bool up = now == 0 || (now < last && random.chance(0.5));
  const std::int64_t room = up ? last - now : now;
  const std::int64_t kind = random.below(3);
  const std::int64_t length = kind == 0 ? 1 : kind == 1 ? room : 1 + random.early(room);
  return up ? now + length : now - length;
}

void Neighbourhood::step(Cursor& cursor, Random& random) const {
  const std::vector<int>& away = cursor.away();
  const bool tight = space_.budget.has_value();
  int axis = 0;
  if (tight && !away.empty() && random.chance(0.1)) {
    axis = away[random.below(std::ssize(away))];
  } else {
    const std::int64_t count = std::ssize(movable_);
    const bool uneven = tight && space_.circuit->norm != Norm::Zero;
    axis = movable_[uneven ? random.early(count) : random.below(count)];
  }
  std::int64_t state = other_state(cursor, axis, random);
  while (!space_.affords(space_.cost(axis, state))) {
    state = space_.home[axis] + (state - space_.home[axis]) / 2;
  }
  cursor.put(axis, state);
  if (partners_[axis] >= 0 && random.chance(0.5)) cursor.put(partners_[axis], state);
  while (!space_.affords(cursor.spent())) {
    const int other = away[random.below(std::ssize(away))];
    if (other != axis) cursor.put(other, space_.home[other]);
  }
  cursor.settle();
}

Effort Neighbourhood::step(Cursor& cursor, std::span<const float> pulls, Random& random) const {
  const Effort effort =
      !pulls.empty() && random.chance(0.5) ? turns_.put(cursor, pulls, random) : 0;
  cursor.is_settled() ? step(cursor, random) : cursor.settle();
  return effort;
}

void Neighbourhood::scatter(Cursor& cursor, Random& random) const {
  if (space_.budget) {
    constexpr int kSteps = 16;
    for (int count = 0; count < kSteps; ++count) step(cursor, random);
    return;
  }
  for (const int axis : movable_) {
    const int partner = partners_[axis];
    const bool follows = partner >= 0 && partner < axis;
    cursor.put(axis, follows ? cursor.state(partner) : random.below(space_.state_count(axis)));
  }
  cursor.settle();
}

bool anneal(Run& run, const Neighbourhood& neighbourhood, Effort effort, double warmth,
            Effort pass_effort) {
  constexpr int kStepsPerLook = 32, kPassesPerGradient = 8;
  Effort guiding = 0, next_pass = 0;
  std::span<const float> pulls;
  const auto spent = [&] { return run.cursor.tracker().effort() + run.loss.effort() + guiding; };
  const Effort start = spent();
  float loss = run.loss.measure(run.cursor.tracker());
  double mean_rise = 0;
  std::int64_t rises = 0;
  while (loss > 0 && spent() - start < effort && !stopped()) {
    const double cooling = 1 - 0.6 * static_cast<double>(spent() - start) / effort;
    if (pass_effort > 0 && spent() >= next_pass) {
      pulls = gradient_at_cursor(run);
      guiding += pass_effort;
      next_pass = spent() + kPassesPerGradient * pass_effort;
    }
    for (int step = 0; step < kStepsPerLook && loss > 0; ++step) {
      guiding += neighbourhood.step(run.cursor, pulls, run.random);
      const float next = run.loss.measure(run.cursor.tracker());
      const float rise = next - loss;
      if (rise > 0 && next < Loss::kBroken) {
        constexpr std::int64_t kMemory = 256;
        mean_rise += (rise - mean_rise) / static_cast<double>(std::min(++rises, kMemory));
      }
      if (rise > 0 && rise > -warmth * cooling * mean_rise * std::log(1 - run.random.fraction())) {
        run.cursor.undo();
      } else {
        loss = next;
      }
    }
  }
  return loss == 0;
}

}  // namespace bnn::search
