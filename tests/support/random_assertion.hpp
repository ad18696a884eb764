// Seeded assertions about random networks on real inputs from 0 to 3.
#pragma once

#include "lib/query/query.hpp"

namespace bnn::test {

inline constexpr int kAssertedInputs = 2;

inline Operand output(int index, int side = 0) { return {Operand::Kind::Output, side, index}; }
inline Assertion comparing(const Comparison& comparison) {
  return {Assertion::Kind::Compare, comparison};
}

Graph drawn_graph(int seed, bool raw_inputs = false);
// It asserts nothing yet.
Query real_query(Graph graph);
// Every third one is about two copies of its network.
Query random_asserted_query(int seed);

}  // namespace bnn::test
