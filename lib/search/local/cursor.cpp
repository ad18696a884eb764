#include "lib/search/local/cursor.hpp"

namespace bnn::search {

Cursor::Cursor(const Space& space, const Wiring& wiring)
    : space_(&space),
      tracker_(wiring, space.home_values),
      states_(space.home),
      place_in_away_(space.home.size()) {}

void Cursor::record(int axis, std::int64_t state) {
  if (space_->budget) spent_ += space_->cost(axis, state) - space_->cost(axis, states_[axis]);
  if (states_[axis] == space_->home[axis]) {
    place_in_away_[axis] = static_cast<int>(away_.size());
    away_.push_back(axis);
  } else if (state == space_->home[axis]) {
    away_[place_in_away_[axis]] = away_.back();
    place_in_away_[away_.back()] = place_in_away_[axis];
    away_.pop_back();
  }
  states_[axis] = state;
}

void Cursor::put(int axis, std::int64_t state) {
  if (state == states_[axis]) return;
  space_->add_differences(axis, states_[axis], state, flips_);
  steps_.push_back({axis, states_[axis]});
  record(axis, state);
}

void Cursor::settle() {
  tracker_.flip(flips_);
  flips_.clear();
  settled_steps_.swap(steps_);
  steps_.clear();
}

void Cursor::undo() {
  tracker_.undo();
  for (const Step& step : settled_steps_) record(step.axis, step.from);
  settled_steps_.clear();
}

std::vector<Var> Cursor::moved() const {
  std::vector<Var> flips;
  for (const int axis : away_)
    space_->add_differences(axis, space_->home[axis], states_[axis], flips);
  return flips;
}

}  // namespace bnn::search
