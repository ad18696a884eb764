// For a formula from another revision of the encoder, which cannot be compiled again: runs sampled
// inputs through its clauses, and compares neurons, outputs and the verdict with the network's.
// That finds a swapped model or image, but proves nothing.
#pragma once

#include <bitset>
#include <string>
#include <vector>

#include "lib/proof/lrat_sink.hpp"
#include "lib/property/witness.hpp"

namespace bnn::proof {

class SampleTest {
 public:
  static constexpr int kSamples = 128;

  // The arguments must outlive the object.
  SampleTest(const Query& query, const Legend& legend, std::int64_t variables);

  // The formula's clauses, in order.
  void add(Literals clause);
  // How many samples could be compared. Fails at the first difference.
  int compare() const;

 private:
  using Samples = std::bitset<kSamples>;
  struct Sample {
    Witness witness;
    Replay replay;
  };

  void draw(int index);
  Assignment assignment_in(int index) const;
  void compare_copy(int copy, const Witness& witness, const Assignment& assignment) const;

  const Query& query_;
  const Legend& legend_;
  std::vector<Sample> samples_;
  std::vector<Samples> holds_;  // by literal
  Samples falsified_;
};

}  // namespace bnn::proof
