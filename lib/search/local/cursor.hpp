#pragma once

#include <vector>

#include "lib/base/random.hpp"
#include "lib/region/space.hpp"
#include "lib/search/local/tracker.hpp"

namespace bnn::search {

// A point of a space that moves, with the circuit's values at it. It starts at home.
class Cursor {
 public:
  Cursor(const Space& space, const Wiring& wiring);

  // The circuit follows at settle(). Until then, an axis may be put only once.
  void put(int axis, std::int64_t state);
  bool is_settled() const { return steps_.empty(); }
  void settle();
  // Takes back the moves of the last settle().
  void undo();

  const Space& space() const { return *space_; }
  const Tracker& tracker() const { return tracker_; }
  std::int64_t state(int axis) const { return states_[axis]; }
  const std::vector<std::int64_t>& states() const { return states_; }
  std::int64_t spent() const { return spent_; }
  // The axes that are not at home.
  const std::vector<int>& away() const { return away_; }
  std::vector<Var> moved() const;

 private:
  struct Step {
    int axis;
    std::int64_t from;
  };

  void record(int axis, std::int64_t state);

  const Space* space_;
  Tracker tracker_;
  std::vector<std::int64_t> states_;
  std::int64_t spent_ = 0;
  std::vector<int> away_, place_in_away_;
  std::vector<Var> flips_;
  std::vector<Step> steps_, settled_steps_;
};

}  // namespace bnn::search
