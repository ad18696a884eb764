#pragma once

#include <span>
#include <vector>

#include "lib/search/local/cursor.hpp"

namespace bnn::search {

// Moves that turn one neuron of the first layer. Where that layer is sparse, a move of a single
// input mostly changes nothing. All threads share one.
class Turns {
 public:
  explicit Turns(const Space& space);

  // Puts the axes for one such move, or none, and gives the effort. `pulls` is the gradient.
  Effort put(Cursor& cursor, std::span<const float> pulls, Random& random) const;

 private:
  struct Digit {
    int axis = 0, index = 0;
  };
  struct Push {
    float merit = 0;
    int axis = 0;
    std::int64_t state = 0, gain = 0;
  };

  std::vector<Push> pushes(const Cursor& cursor, Wiring::Place neuron, std::span<const float> pulls,
                           Random& random) const;

  const Space& space_;
  std::vector<Digit> digits_;  // for each free variable, by number
  std::vector<Wiring::Place> neurons_;
};

}  // namespace bnn::search
