// A CNF with its variables, its clauses and the literals within each clause permuted.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "formats/formula/write_formula.hpp"

namespace bnn {

struct ShuffledFormula {
  FormulaInfo info;
  std::string plain_sha256;
  std::vector<std::int32_t> numbers;  // in the file, by the variable's own
};

ShuffledFormula write_shuffled(const Circuit& circuit, const FormulaOptions& options,
                               std::uint64_t seed, ByteSink& sink);

Legend renumbered(Legend legend, const std::vector<std::int32_t>& numbers);

}  // namespace bnn
