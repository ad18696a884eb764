#include "formats/formula/shuffle.hpp"

#include <numeric>
#include <random>

#include "formats/formula/formula_text.hpp"
#include "lib/base/random.hpp"

namespace bnn {
namespace {

class ClauseStore : public ClauseSink {
 public:
  void add(std::span<const Lit> clause) override {
    literals.insert(literals.end(), clause.begin(), clause.end());
    starts.push_back(literals.size());
  }

  std::vector<Lit> literals;
  std::vector<std::size_t> starts = {0};
};

}  // namespace

Legend renumbered(Legend legend, const std::vector<std::int32_t>& numbers) {
  const auto apply = [&](Lit& lit) { lit = Lit(Var{numbers[lit.var().number]}) ^ lit.negated(); };
  for (Choice& choice : legend.choices) {
    for (Var& var : choice.variables) var.number = numbers[var.number];
  }
  for (Edge& edge : legend.edges) {
    edge.variable.number = numbers[edge.variable.number];
    apply(edge.may);
    apply(edge.must);
  }
  for (NeuronLabel& label : legend.neurons) apply(label.lit);
  for (OutputLabel& label : legend.outputs) apply(label.lit);
  return legend;
}

ShuffledFormula write_shuffled(const Circuit& circuit, const FormulaOptions& options,
                               std::uint64_t seed, ByteSink& sink) {
  NoSink nowhere;
  const FormulaInfo plain = write_formula(circuit, options, nowhere);
  ClauseStore clauses;
  encode(circuit, options.encoding, clauses);

  std::mt19937_64 random(seed);
  std::vector<std::int32_t> numbers(plain.variables + 1);
  std::iota(numbers.begin(), numbers.end(), 0);
  shuffle_portably(std::span(numbers).subspan(1), random);
  for (Lit& lit : clauses.literals) lit = Lit(Var{numbers[lit.var().number]}) ^ lit.negated();
  std::vector<std::size_t> order(plain.constraints);
  std::iota(order.begin(), order.end(), 0);
  shuffle_portably(order, random);

  FormulaText text(sink, options);
  text.set_size(plain.variables, plain.constraints);
  text << "p cnf " << plain.variables << " " << plain.constraints << "\n";
  for (const std::size_t index : order) {
    const std::span clause(clauses.literals.data() + clauses.starts[index],
                           clauses.literals.data() + clauses.starts[index + 1]);
    shuffle_portably(clause, random);
    text.clause_line(clause);
  }
  return {text.finish(), plain.sha256, std::move(numbers)};
}

}  // namespace bnn
