// DIMACS and its relatives. The header needs exact counts, so the circuit is encoded twice: once
// to count and once to print. That is faster than keeping the clauses, and takes no memory.
#include <algorithm>

#include "formats/formula/writers.hpp"
#include "lib/circuit/influence.hpp"

namespace bnn {
namespace {

bool has_cardinality(Format format) { return format == Format::Bnn || format == Format::MinisatCs; }

class ClausePrinter : public ClauseSink {
 public:
  ClausePrinter(FormulaText& text, Format format, std::string prefix)
      : text_(text), format_(format), prefix_(std::move(prefix)) {}

  void add(std::span<const Lit> clause) override {
    if (!prefix_.empty()) text_ << prefix_;
    text_.clause_line(clause);
  }

  bool takes_cardinality() const override { return has_cardinality(format_); }

  void add_cardinality(std::span<const Term> terms, std::int64_t bound, Lit out) override {
    if (format_ == Format::Bnn) text_ << "b ";
    for (const Term& term : terms) text_ << term.lit;
    if (format_ == Format::Bnn) {
      text_ << "0 " << bound << " " << out << "0\n";
    } else {
      text_ << ">= " << bound << " # " << out.dimacs() << "\n";
    }
    text_.end_constraint();
  }

 private:
  FormulaText& text_;
  Format format_;
  std::string prefix_;
};

void write_projection(const Circuit& circuit, FormulaText& text) {
  text << "c t pmc\nc p show ";
  for (const Choice& choice : circuit.legend.choices) {
    for (const Var var : choice.variables) text << Lit(var);
  }
  text << "0\n";
}

void write_cubes(const Circuit& circuit, const FormulaOptions& options, FormulaText& text) {
  std::vector<Lit> inputs = inputs_by_influence(circuit);
  inputs.resize(std::min<std::size_t>(inputs.size(), options.cube_variables));
  for (std::int64_t cube = options.shard; cube >> inputs.size() == 0; cube += options.shard_count) {
    text << "a ";
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      text << (inputs[i] ^ ((cube >> (inputs.size() - 1 - i) & 1) != 0));
    }
    text << "0\n";
  }
}

void write_branching_hint(const Circuit& circuit, FormulaText& text) {
  if (circuit.legend.choices.empty()) return;
  text << "c vpref ";
  for (const Choice& choice : circuit.legend.choices) {
    for (const Var var : choice.variables) text << Lit(var) << "-1 ";
  }
  text << "0\n";
}

}  // namespace

void write_clauses(const Circuit& circuit, const FormulaOptions& options, FormulaText& text) {
  const Format format = options.format;
  const std::vector<Term> soft = circuit.objective.value_or(std::vector<Term>());
  const FormulaSize size =
      measure(circuit, options.encoding, has_cardinality(format), options.max_clauses);
  const std::int64_t clauses = size.clauses + std::ssize(soft);
  text.set_size(size.variables, clauses);

  std::string hard_prefix;
  if (circuit.projected) write_projection(circuit, text);
  if (format == Format::Wcnf) {
    hard_prefix = "h ";
  } else if (format == Format::WcnfOld) {
    std::int64_t top = 1;
    for (const Term& term : soft) top += term.weight;
    hard_prefix = std::to_string(top) + " ";
    text << "p wcnf " << size.variables << " " << clauses << " " << top << "\n";
  } else if (format == Format::Icnf) {
    text << "p inccnf\n";
  } else {
    text << "p cnf " << size.variables << " " << clauses << "\n";
  }

  ClausePrinter printer(text, format, hard_prefix);
  encode(circuit, options.encoding, printer);
  for (const Term& term : soft) text << term.weight << " " << ~term.lit << "0\n";
  if (format == Format::Icnf) write_cubes(circuit, options, text);
  if (format == Format::MinisatCs) write_branching_hint(circuit, text);
}

}  // namespace bnn
