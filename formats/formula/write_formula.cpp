#include "formats/formula/write_formula.hpp"

#include <algorithm>
#include <array>

#include "formats/formula/writers.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

struct FormatEntry {
  Format value;
  std::string_view name, ending;
  decltype(&write_clauses) write;
  bool has_objective, has_projection;
};

constexpr std::array<FormatEntry, 9> kFormats{{
    {Format::Cnf, "cnf", ".cnf", write_clauses, false, true},
    {Format::Wcnf, "wcnf", ".wcnf", write_clauses, true, false},
    {Format::WcnfOld, "wcnf-old", ".wcnf", write_clauses, true, false},
    {Format::Icnf, "icnf", ".icnf", write_clauses, false, false},
    {Format::Opb, "opb", ".opb", write_opb, true, false},
    {Format::Ilp, "ilp", ".lp", write_lp, true, false},
    {Format::Milp, "milp", ".lp", write_lp, true, false},
    {Format::Bnn, "bnn", ".bnn", write_clauses, false, true},
    {Format::MinisatCs, "minisatcs", ".minisatcs", write_clauses, false, false},
}};

struct EncodingEntry {
  Encoding value;
  std::string_view name;
};

constexpr std::array<EncodingEntry, 5> kEncodings{{
    {Encoding::Auto, "auto"},
    {Encoding::Adder, "adder"},
    {Encoding::Sequential, "sequential"},
    {Encoding::Totalizer, "totalizer"},
    {Encoding::Sorter, "sorter"},
}};

template <typename Table, typename Enum>
const auto& entry_of(const Table& table, Enum value) {
  return *std::find_if(table.begin(), table.end(),
                       [&](auto& entry) { return entry.value == value; });
}

template <typename Table>
auto value_named(const Table& table, std::string_view what, std::string_view name) {
  std::string names;
  for (const auto& entry : table) {
    if (entry.name == lower_case(name)) return entry.value;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", entry.name);
  }
  fail("there is no {} '{}'; choose one of {}", what, name, names);
}

}  // namespace

std::string_view name_of(Format format) { return entry_of(kFormats, format).name; }
std::string_view name_of(Encoding encoding) { return entry_of(kEncodings, encoding).name; }
std::string_view ending_of(Format format) { return entry_of(kFormats, format).ending; }
Format parse_format(std::string_view name) { return value_named(kFormats, "format", name); }
Encoding parse_encoding(std::string_view name) { return value_named(kEncodings, "encoding", name); }

std::optional<Format> format_with_ending(std::string_view ending) {
  for (const FormatEntry& entry : kFormats) {
    if (entry.ending == ending) return entry.value;
  }
  return std::nullopt;
}

FormulaInfo write_formula(const Circuit& circuit, const FormulaOptions& options, ByteSink& sink) {
  const FormatEntry& format = entry_of(kFormats, options.format);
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
