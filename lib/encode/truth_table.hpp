// Boolean functions of a few variables, and their clauses.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <valarray>
#include <vector>

#include "lib/circuit/literal.hpp"

namespace bnn {

// The variables that a table is over.
using Support = std::vector<Var>;

// Bit p is the value where variable i of the support has bit i of p. A table of fewer than six
// variables repeats itself to fill a word.
using TruthTable = std::valarray<std::uint64_t>;

TruthTable variable_table(int index, const Support& support);

// Where the terms reach a bound in 1..total. Each has the table of its variable in `operands`.
TruthTable threshold_table(std::span<const Term> terms, std::span<const TruthTable* const> operands,
                           std::int64_t bound);

// Conjunctions, of which one holds exactly where a function does.
using Cover = std::vector<std::vector<Lit>>;

// No conjunction and no literal can be left out. Nothing if it takes more than `most`.
std::optional<Cover> prime_cover(const TruthTable& table, const Support& support, std::size_t most);

}  // namespace bnn
