#include "formats/formula/write_formula.hpp"

#include <fmt/ranges.h>

#include "formats/formula/writers.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"
#include "lib/base/names.hpp"

namespace bnn {
namespace {

struct FormatEntry {
  Format value;
  std::string_view name, ending;
  decltype(&write_clauses) write;
  bool has_objective, has_projection;
};

}  // namespace

template <>
inline constexpr FormatEntry kNames<Format>[] = {
    {Format::Cnf, "cnf", ".cnf", write_clauses, false, true},
    {Format::Wcnf, "wcnf", ".wcnf", write_clauses, true, false},
    {Format::WcnfOld, "wcnf-old", ".wcnf", write_clauses, true, false},
    {Format::Icnf, "icnf", ".icnf", write_clauses, false, false},
    {Format::Opb, "opb", ".opb", write_opb, true, false},
    {Format::Ilp, "ilp", ".lp", write_lp, true, false},
    {Format::Milp, "milp", ".lp", write_lp, true, false},
    {Format::Bnn, "bnn", ".bnn", write_clauses, false, true},
    {Format::MinisatCs, "minisatcs", ".minisatcs", write_clauses, false, false},
};

template <>
inline constexpr Named<Encoding> kNames<Encoding>[] = {
    {Encoding::Auto, "auto"},
    {Encoding::Adder, "adder"},
    {Encoding::Sequential, "sequential"},
    {Encoding::Totalizer, "totalizer"},
    {Encoding::Sorter, "sorter"},
};

namespace {

template <typename Enum>
Enum value_named(std::string_view what, std::string_view name) {
  if (const std::optional<Enum> value = find_named<Enum>(lower_case(name))) return *value;
  fail("there is no {} '{}'; choose one of {}", what, name, fmt::join(all_names<Enum>(), ", "));
}

}  // namespace

std::string_view name_of(Format format) { return row_of(format).name; }
std::string_view name_of(Encoding encoding) { return row_of(encoding).name; }
std::string_view ending_of(Format format) { return row_of(format).ending; }
Format parse_format(std::string_view name) { return value_named<Format>("format", name); }
Encoding parse_encoding(std::string_view name) { return value_named<Encoding>("encoding", name); }

std::optional<Format> format_with_ending(std::string_view ending) {
  for (const FormatEntry& entry : kNames<Format>) {
    if (entry.ending == ending) return entry.value;
  }
  return std::nullopt;
}

FormulaInfo write_formula(const Circuit& circuit, const FormulaOptions& options, ByteSink& sink) {
  const FormatEntry& format = row_of(options.format);
  if (circuit.objective && !format.has_objective) {
    fail("the {} format has no objective; with minimize use wcnf, wcnf-old, opb, ilp or milp",
         format.name);
  }
  if (circuit.projected && !format.has_projection) {
    fail("the {} format cannot state a count; with count use cnf or bnn", format.name);
  }
  FormulaText text(sink, options);
  format.write(circuit, options, text);
  return text.finish();
}

}  // namespace bnn
