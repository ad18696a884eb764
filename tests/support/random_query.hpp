// Seeded queries on random networks.
#pragma once

#include <cstdint>
#include <optional>

#include "lib/query/region.hpp"

namespace bnn::test {

// A property, perhaps with one of the options that change its region or its goal.
struct Question {
  enum class Twist { None, Features, Patch, WeightFlips, Tolerance, ManyClasses };
  Question(Property of, Twist with = Twist::None)
      : property(of), twist(with) {}  // NOLINT: a property is one

  Property property;
  Twist twist;
};

// Monotonicity, and each twist on the properties that it changes in another way.
std::vector<Question> further_questions();

// Draws the network, norm, budget, mask, target, tie rule and exclusions. It neither minimizes
// nor counts, and has no knife edges unless asked.
Query random_query(std::uint64_t seed, Question question, bool inexact_sums = false);

}  // namespace bnn::test
