#pragma once

#include "lib/search/local/cursor.hpp"
#include "lib/search/local/loss.hpp"
#include "lib/search/local/turn.hpp"

namespace bnn::search {

// One try at finding a witness.
struct Run {
  Cursor cursor;
  Loss loss;
  Random random;
  MeanField field;
};

// Random moves of the cursor that keep to the budget. All threads share one.
class Neighbourhood {
 public:
  explicit Neighbourhood(const Space& space);

  bool empty() const { return movable_.empty(); }
  void step(Cursor& cursor, Random& random) const;
  // Or, given a gradient, often one that turns a neuron. Gives the effort of choosing it.
  Effort step(Cursor& cursor, std::span<const float> pulls, Random& random) const;

  // From home to a point anywhere in the space.
  void scatter(Cursor& cursor, Random& random) const;

 private:
  std::int64_t other_state(const Cursor& cursor, int axis, Random& random) const;

  const Space& space_;
  Turns turns_;
  std::vector<int> movable_;
  std::vector<int> partners_;  // for each axis, the other side of its pair, or -1
};

// Simulated annealing on the loss, from the cursor. True when it ends on a witness. `warmth` is
// the first temperature, as a fraction of a typical step uphill. Where `pass_effort`, the price of
// a gradient, is given, gradients guide some of the moves.
bool anneal(Run& run, const Neighbourhood& neighbourhood, Effort effort, double warmth,
            Effort pass_effort = 0);

}  // namespace bnn::search
