// What to branch on. One pass from the requirements back to the inputs estimates, for each literal,
// how much nearer a conflict comes if it fails.
#pragma once

#include <vector>

#include "lib/search/cut/slacks.hpp"

namespace bnn::search {

// Each thread needs its own. All arrays go by lane.
struct Gains {
  struct Candidate {
    float score;
    int lane;  // the positive one
  };

  // The product rule: a variable is good when both of its branches get on.
  static float score(float one, float other) {
    constexpr float kLopsided = 0.05F;
    return one * other + kLopsided * (one + other) * (one + other);
  }

  std::span<const float> stakes;  // of a true gate that is not yet justified
  // An open gate shares its gain among the operands that must fail for it to. This says how much
  // less it passes on for each of those, since all of them are needed.
  float fading = 0;
  Aligned<float> strains;  // how much assuming the literal tightens the linear program
  Aligned<float> if_false;
  Aligned<float> slack_worths;  // of one unit of slack

  std::vector<Candidate> best;  // descending; empty if nothing that is open matters
  bool is_deep = false;         // a gate that reads more than inputs is not yet justified
};

// Fills in what follows `strains`, with at most so many candidates.
void rank_variables(const SlackTables& tables, const Slacks& state, int most, Gains& gains,
                    Effort& effort);

// The worth of the slack that was lost between the two, on literals that can still hold.
float worth_lost(const Slacks& before, const Slacks& after, const Gains& gains);

}  // namespace bnn::search
