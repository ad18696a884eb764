// DIMACS and its relatives. The header needs exact counts, so the circuit is encoded twice: once
// to count and once to print. That is faster than keeping the clauses, and takes no memory.
#include <algorithm>

#include "formats/formula/writers.hpp"
#include "lib/circuit/influence.hpp"

namespace bnn {
namespace {

class ClausePrinter : public ClauseSink {
 public:
  ClausePrinter(FormulaText& text, Format format) : text_(text), format_(format) {}

  std::string prefix;  // of each clause

  void add(std::span<const Lit> clause) override {
    if (!prefix.empty()) text_ << prefix;
    text_.clause_line(clause);
  }

  bool takes_cardinality() const override {
    return format_ == Format::Bnn || format_ == Format::MinisatCs;
  }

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
};

void write_projection(const Circuit& circuit, FormulaText& text) {
  text << "c t pmc\nc p show ";
  for (const Var var : circuit.legend.input_variables()) text << Lit(var);
  text << "0\n";
}

void write_cubes(const Circuit& circuit, const FormulaOptions& options, FormulaText& text) {
  std::vector<Lit> inputs = inputs_by_influence(circuit, {circuit.goal}).front();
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
  for (const Var var : circuit.legend.input_variables()) text << Lit(var) << "-1 ";
  text << "0\n";
}

}  // namespace

void write_clauses(const Circuit& circuit, const FormulaOptions& options, FormulaText& text) {
  const Format format = options.format;
  const std::vector<Term> soft = circuit.objective.value_or(std::vector<Term>());
  ClausePrinter printer(text, format);
  const auto write_header = [&](const FormulaSize& size) {
    const std::int64_t clauses = size.clauses + std::ssize(soft);
    text.set_size(size.variables, clauses);

    if (circuit.projected) write_projection(circuit, text);
    if (format == Format::Wcnf) {
      printer.prefix = "h ";
    } else if (format == Format::WcnfOld) {
      std::int64_t top = 1;
      for (const Term& term : soft) top += term.weight;
      printer.prefix = std::to_string(top) + " ";
      text << "p wcnf " << size.variables << " " << clauses << " " << top << "\n";
    } else if (format == Format::Icnf) {
      text << "p inccnf\n";
    } else {
      text << "p cnf " << size.variables << " " << clauses << "\n";
    }
  };
  measure_and_encode(circuit, options.encoding, printer, options.max_clauses, write_header);
  for (const Term& term : soft) text << term.weight << " " << ~term.lit << "0\n";
  if (format == Format::Icnf) write_cubes(circuit, options, text);
  if (format == Format::MinisatCs) write_branching_hint(circuit, text);
}

}  // namespace bnn
