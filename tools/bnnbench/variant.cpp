#include "tools/bnnbench/variant.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <random>

#include "formats/formula/formula_text.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

class NoSink : public ByteSink {
 public:
  void write(std::string_view /*bytes*/) override {}
};

class ClauseStore : public ClauseSink {
 public:
  void add(std::span<const Lit> clause) override {
    literals.insert(literals.end(), clause.begin(), clause.end());
    starts.push_back(literals.size());
  }

  std::vector<Lit> literals;
  std::vector<std::size_t> starts = {0};
};

class Renumbering {
 public:
  Renumbering(std::int64_t variables, std::mt19937_64& random) : numbers_(variables + 1) {
    std::iota(numbers_.begin(), numbers_.end(), 0);
    shuffle_portably(std::span(numbers_).subspan(1), random);
  }

  void apply(Var& var) const { var.number = numbers_[var.number]; }
  void apply(Lit& lit) const { lit = Lit(Var{numbers_[lit.var().number]}) ^ lit.negated(); }
  void apply(Legend& legend) const {
    for (Choice& choice : legend.choices) {
      for (Var& var : choice.variables) apply(var);
    }
    for (Edge& edge : legend.edges) {
      apply(edge.variable);
      apply(edge.may);
      apply(edge.must);
    }
    for (NeuronLabel& label : legend.neurons) apply(label.lit);
    for (OutputLabel& label : legend.outputs) apply(label.lit);
  }

 private:
  std::vector<std::int32_t> numbers_;
};

// Permutes the variables, the clauses, and the literals within each clause.
WrittenFormula write_shuffled(const Circuit& circuit, const Variant& variant, ByteSink& sink) {
  NoSink nowhere;
  const FormulaInfo plain = write_formula(circuit, variant.formula, nowhere);
  ClauseStore clauses;
  encode(circuit, variant.formula.encoding, clauses);
  std::mt19937_64 random(*variant.shuffle_seed);
  const Renumbering renumbering(plain.variables, random);
  for (Lit& lit : clauses.literals) renumbering.apply(lit);
  std::vector<std::size_t> order(plain.constraints);
  std::iota(order.begin(), order.end(), 0);
  shuffle_portably(order, random);

  FormulaText text(sink, variant.formula);
  text.set_size(plain.variables, plain.constraints);
  text << "p cnf " << plain.variables << " " << plain.constraints << "\n";
  for (const std::size_t index : order) {
    const std::span clause(clauses.literals.data() + clauses.starts[index],
                           clauses.literals.data() + clauses.starts[index + 1]);
    shuffle_portably(clause, random);
    text.clause_line(clause);
  }
  WrittenFormula written{text.finish(), circuit.legend, plain.sha256};
  renumbering.apply(written.legend);
  return written;
}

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
      {"shuffle", "SEED", "cnf: permute the variables and the clauses"},
      {"max-clauses", "N", "refuse a larger formula"}};
}

std::vector<Variant> read_variants(const Arguments& arguments, Format default_format) {
  constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
  Variant variant;
  variant.shuffle_seed = arguments.integer("shuffle", 0, kLargest);
  variant.formula.max_clauses =
      arguments.integer("max-clauses", 1, kLargest).value_or(variant.formula.max_clauses);
  const std::string formats =
      arguments.text("format").value_or(std::string(name_of(default_format)));
  const auto encodings =
      listed_values(arguments.text("encoding").value_or("adder"), parse_encoding);
  std::vector<Variant> variants;
  for (const Format format : listed_values(formats, parse_format)) {
    if (variant.shuffle_seed && format != Format::Cnf) {
      fail("--shuffle: only cnf can be shuffled, not {}; drop one", name_of(format));
    }
    const bool linear = format == Format::Opb || format == Format::Ilp || format == Format::Milp;
    variant.formula.format = format;
    for (const Encoding encoding : linear ? std::vector{Encoding::Auto} : encodings) {
      variant.formula.encoding = encoding;
      variants.push_back(variant);
    }
  }
  return variants;
}

WrittenFormula write_variant(const Circuit& circuit, const Variant& variant, ByteSink& sink) {
  if (variant.shuffle_seed && circuit.projected) fail("--shuffle cannot go with --count; drop one");
  if (variant.shuffle_seed) return write_shuffled(circuit, variant, sink);
  const FormulaInfo info = write_formula(circuit, variant.formula, sink);
  return {info, circuit.legend, info.sha256};
}

bool is_constant(const Circuit& circuit) {
  const std::vector<Lit> required = circuit.requirements();
  return std::count(required.begin(), required.end(), kFalse) > 0 ||
         std::count(required.begin(), required.end(), kTrue) == std::ssize(required);
}

}  // namespace bnn
