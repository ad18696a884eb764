#pragma once

#include <vector>

#include "lib/search/enumerate/batch.hpp"
#include "lib/search/local/anneal.hpp"

namespace bnn::search {

// The states that gradient steps choose among. All threads share one.
struct Candidates {
  struct Entry {
    int axis = 0;
    std::int64_t state = 0, cost = 0;
  };

  explicit Candidates(const Space& space);

  std::vector<Entry> entries;  // by axis; home is not among them
  Moves moves;                 // from home, for each entry
};

// Gradient steps that move many axes at once. It leaves the cursor at the best point that it saw,
// and says whether that is a witness. `haze` multiplies the blur.
bool descend(Run& run, const Candidates& candidates, int steps, float haze);

}  // namespace bnn::search
