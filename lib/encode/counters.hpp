// The ways to tell which bounds a sum of literals has reached.
#pragma once

#include <span>
#include <vector>

#include "lib/circuit/linear_sum.hpp"
#include "lib/encode/gates.hpp"

namespace bnn {

using FullAdder = AdderBits (Gates::*)(Lit, Lit, Lit);

// Each gives one literal per bound, which holds when the sum is at least that. Bounds lie in
// 1..sum.total.
using Bounds = std::span<const std::int64_t>;

std::vector<Lit> count_with_adders(Gates& gates, const LinearSum& sum, Bounds bounds);
// Adders again; a single bound needs only their last carry.
std::vector<Lit> count_with_carries(Gates& gates, const LinearSum& sum, Bounds bounds,
                                    FullAdder full_adder);
std::vector<Lit> count_sequentially(Gates& gates, const LinearSum& sum, Bounds bounds);
std::vector<Lit> count_with_totalizer(Gates& gates, const LinearSum& sum, Bounds bounds);
std::vector<Lit> count_with_sorter(Gates& gates, const LinearSum& sum, Bounds bounds);

// Merges neighbours, level by level, into one: a balanced tree that neurons share near its leaves.
template <typename Node, typename Merge>
Node merge_pairwise(std::vector<Node> nodes, Merge merge) {
  while (nodes.size() > 1) {
    for (std::size_t i = 0; i < nodes.size(); i += 2) {
      Node merged = i + 1 < nodes.size() ? merge(nodes[i], nodes[i + 1]) : std::move(nodes[i]);
      nodes[i / 2] = std::move(merged);
    }
    nodes.resize((nodes.size() + 1) / 2);
  }
  return std::move(nodes.front());
}

}  // namespace bnn
