// What a VNN-LIB comparison of outputs asks of the logits. Gates and replay both read it from here.
#pragma once

#include <optional>
#include <vector>

#include "lib/network/output_order.hpp"
#include "lib/query/query.hpp"

namespace bnn {

inline const Model& model_of(const Query& query, int side) {
  return side == 0 || !query.other ? *query.model : *query.other;
}

// Nothing where its operands are class numbers. Refuses what cannot be told from the logits.
std::optional<OutputOrder> order_of(const Query& query, const Comparison& comparison);

// For a query that is about outputs: the comparisons between its two evaluations, of which a
// witness meets at least one. Side 1 is the witness, or the second point or model.
std::vector<Comparison> output_moves(const Query& query);

// The output that can tie with any lower one if it trails the top by over kSoftmaxDepth.
std::optional<Operand> may_underflow(const Comparison& comparison, OutputOrder order,
                                     bool decides_top_class);

}  // namespace bnn
