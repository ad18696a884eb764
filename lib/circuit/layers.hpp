// What is left of a network's layers in its circuit.
#pragma once

#include <cstdint>
#include <vector>

#include "lib/circuit/circuit.hpp"

namespace bnn {

// How far from the free variables something lies, on the longest way.
struct Depth {
  int gates = 0;  // 1 for a gate that reads only free variables
  int sums = 0;   // counts only blocks with weights, and so no threshold, pool or knife edge
};

class Depths {
 public:
  explicit Depths(const Circuit& circuit);

  Depth of(Var var) const { return depths_[var.number]; }
  Depth of(const Block& block) const { return of(block.gates.front().out); }

 private:
  std::vector<Depth> depths_;
};

// The number of products of a weight and an input.
std::int64_t weight_count(const Circuit& circuit);

}  // namespace bnn
