// One way to write a circuit: a format, an encoding, and perhaps a shuffle.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "formats/formula/write_formula.hpp"
#include "lib/query/query.hpp"
#include "tools/common/program.hpp"

namespace bnn {

struct Variant {
  FormulaOptions formula;
  std::optional<std::uint64_t> shuffle_seed;
};

// format, encoding, shuffle, comments and max-clauses.
std::vector<Option> variant_options();
// Every listed format with every listed encoding that makes a difference to it, and every shuffle.
std::vector<Variant> read_variants(const Arguments& arguments, const Query& query);

struct WrittenFormula {
  FormulaInfo info;
  Legend legend;             // in the numbering of the file
  std::string plain_sha256;  // before shuffling
};

WrittenFormula write_variant(const Circuit& circuit, const Variant& variant, ByteSink& sink);

// Whether folding has settled the question.
bool is_constant(const Circuit& circuit);

}  // namespace bnn
