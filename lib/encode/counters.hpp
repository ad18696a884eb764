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
std::vector<Lit> count_with_sorter(Gates& gates, const LinearSum& sum, Bounds bounds);

// Entry i holds when the number is over i.
using Unary = std::vector<Lit>;
// A totalizer on the terms and the numbers, for any bounds.
std::vector<Lit> add_in_unary(Gates& gates, std::vector<Term> terms, std::vector<Unary> numbers,
                              Bounds bounds);

// Unary forms grow with the weights themselves, so these sums get adders.
inline bool is_heavy(const LinearSum& sum) {
  constexpr std::int64_t kLargestUnaryWeight = 16;
  return sum.total > kLargestUnaryWeight * std::ssize(sum.terms);
}

// About how many clauses they take.
double adder_clauses(const LinearSum& sum);
double totalizer_clauses(const LinearSum& sum, Bounds bounds);

}  // namespace bnn
