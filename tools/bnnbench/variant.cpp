#include "tools/bnnbench/variant.hpp"

#include <algorithm>
#include <limits>
#include "formats/formula/shuffle.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"
#include "tools/bnnbench/dials.hpp"

namespace bnn {

namespace {

template <typename Value>
std::vector<Value> listed_values(const std::string& list, Value (*parse)(std::string_view)) {
  std::vector<Value> values;
  for (const std::string_view name : split(list, ',')) {
    if (std::count(values.begin(), values.end(), parse(name)) == 0) values.push_back(parse(name));
  }
  return values;
}

}  // namespace

std::vector<Option> variant_options() {
  return {
      {"format", "LIST",
       "cnf (default; wcnf with --minimize), wcnf, wcnf-old, icnf, opb, ilp, milp, bnn, minisatcs"},
      {"encoding", "LIST", "adder (default), auto, sequential, totalizer, sorter"},
      {"shuffle", "LIST", "cnf: seeds to permute the variables and the clauses"},
      {"comments", "", "open each formula with fixed comments on where it comes from"},
      {"max-clauses", "N", "refuse a larger formula"}};
}

std::vector<Variant> read_variants(const Arguments& arguments, const Query& query) {
  constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
  Variant variant;
  std::vector<std::optional<std::uint64_t>> seeds;
  for (const std::string& list : arguments.all("shuffle")) {
    for (const std::string& seed : dial_values("shuffle", list))
      seeds.emplace_back(option_integer("shuffle", seed, 0, kLargest));
  }
  if (seeds.empty()) seeds.emplace_back();
  variant.formula.max_clauses =
      arguments.integer("max-clauses", 1, kLargest).value_or(variant.formula.max_clauses);
  const std::string formats = arguments.text("format").value_or(query.minimize ? "wcnf" : "cnf");
  const auto encodings =
      listed_values(arguments.text("encoding").value_or("adder"), parse_encoding);
  std::vector<Variant> variants;
  for (const Format format : listed_values(formats, parse_format)) {
    if (arguments.has("shuffle") && format != Format::Cnf) {
      fail("--shuffle: only cnf can be shuffled, not {}; drop one", name_of(format));
    }
    const bool linear = format == Format::Opb || format == Format::Ilp || format == Format::Milp;
    variant.formula.format = format;
    for (const Encoding encoding : linear ? std::vector{Encoding::Auto} : encodings) {
      variant.formula.encoding = encoding;
      for (const auto& seed : seeds) variants.push_back({variant.formula, seed});
    }
  }
  return variants;
}

WrittenFormula write_variant(const Circuit& circuit, const Variant& variant, ByteSink& sink) {
  if (variant.shuffle_seed && circuit.projected) fail("--shuffle cannot go with --count; drop one");
  if (variant.shuffle_seed) {
    const ShuffledFormula shuffled =
        write_shuffled(circuit, variant.formula, *variant.shuffle_seed, sink);
    return {shuffled.info, renumbered(circuit.legend, shuffled.numbers), shuffled.plain_sha256};
  }
  const FormulaInfo info = write_formula(circuit, variant.formula, sink);
  return {info, circuit.legend, info.sha256};
}

bool is_constant(const Circuit& circuit) {
  const std::vector<Lit> required = circuit.requirements();
  return std::count(required.begin(), required.end(), kFalse) > 0 ||
         std::count(required.begin(), required.end(), kTrue) == std::ssize(required);
}

}  // namespace bnn
