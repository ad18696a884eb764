#pragma once

#include <cstdlib>

namespace bnn::test {

// How many seeds a random test draws: $BNN_SEEDS, or else its usual number.
inline int seed_count(int usual = 120) {
  const char* chosen = std::getenv("BNN_SEEDS");
  return chosen != nullptr ? std::atoi(chosen) : usual;
}

}  // namespace bnn::test
