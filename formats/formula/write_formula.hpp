#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "formats/stream/output.hpp"
#include "lib/circuit/circuit.hpp"
#include "lib/encode/encode.hpp"

namespace bnn {

enum class Format { Cnf, Wcnf, WcnfOld, Icnf, Opb, Ilp, Milp, Bnn, MinisatCs };

// The names that options and maps use. Parsing fails with the list of names.
std::string_view name_of(Format format);
std::string_view name_of(Encoding encoding);
Format parse_format(std::string_view name);
Encoding parse_encoding(std::string_view name);
// The usual file ending, such as ".cnf".
std::string_view ending_of(Format format);
std::optional<Format> format_with_ending(std::string_view ending);

struct FormulaOptions {
  Format format = Format::Cnf;
  Encoding encoding = Encoding::Auto;
  std::int64_t max_clauses = 1'000'000'000;
  int cube_variables = 10;  // icnf: 2^this cubes at most
  int shard = 0;            // icnf: only the cubes whose index is `shard` modulo `shard_count`
  int shard_count = 1;
};

struct FormulaInfo {
  Format format = Format::Cnf;
  Encoding encoding = Encoding::Auto;
  std::int64_t variables = 0;
  std::int64_t constraints = 0;
  std::uint64_t bytes = 0;  // of the uncompressed text
  std::string sha256;
};

// Circuit variable n is variable n of the file, named xn in OPB and LP files. The objective's
// value is the cost of the witness. A formula past max_clauses is refused before the first byte.
FormulaInfo write_formula(const Circuit& circuit, const FormulaOptions& options, ByteSink& sink);

}  // namespace bnn
