#include "lib/encode/encode.hpp"

#include <algorithm>

#include "lib/base/error.hpp"
#include "lib/encode/counters.hpp"
#include "lib/encode/guides.hpp"
#include "lib/encode/shape.hpp"
#include "lib/encode/tabulator.hpp"

namespace bnn {
namespace {

// A budget up to this is counted in unary, so that spending it sets the other inputs.
constexpr std::int64_t kLargestUnaryBudget = 32;

// With no more inputs, or no wider cut, even dense layers are worth tabulating.
constexpr std::size_t kFewVariables = 14;

// What the default encoding works out beforehand. Counting and writing share it.
struct EncodingPlan {
  EncodingPlan(const Circuit& circuit, Encoding encoding, const ClauseSink& sink) {
    if (encoding != Encoding::Auto || sink.takes_cardinality()) return;
    shape.emplace(circuit);
    budget = input_budget(circuit);
    const bool has_few_inputs = circuit.legend.input_variables().size() <= kFewVariables;
    // A small region is likely to be refuted, and older solvers can get lost in XORs doing that.
    if (circuit.simplified && has_few_inputs) full_adder = &Gates::full_adder;
    has_tables = circuit.simplified &&
                 (shape->is_sparse || has_few_inputs || shape->cut.size() <= kFewVariables);
  }

  std::optional<CircuitShape> shape;  // none for a fixed encoding, or with cardinality constraints
  bool has_tables = false;
  FullAdder full_adder = &Gates::lean_adder;
  std::optional<InputBudget> budget;
  std::optional<PhaseLists> phases;  // once the guides turn out to be needed
};

class Encoder {
 public:
  Encoder(const Circuit& circuit, Encoding encoding, EncodingPlan& plan, ClauseSink& sink)
      : circuit_(circuit),
        encoding_(encoding),
        plan_(plan),
        sink_(sink),
        gates_(circuit.variable_count, sink) {
    if (plan.has_tables) tabulator_.emplace(circuit, *plan.shape, gates_);
  }

  std::int64_t terms_done() const { return terms_done_; }

  FormulaSize run(std::int64_t most_clauses) {
    for_each_row(circuit_, [&](LinearSum& sum, std::span<const Gate> gates) {
      if (gates_.size().clauses > most_clauses) return;
      terms_done_ += std::ssize(sum.terms);
      if (tabulator_) tabulator_->replace_operands(sum);
      if (Commentary* listener = gates_.commentary()) listener->row(sum);
      define_row(sum, gates);
    });
    if (gates_.size().clauses > most_clauses) return gates_.size();
    if (plan_.shape && !(tabulator_ && tabulator_->replacement(circuit_.goal).is_constant())) {
      if (!plan_.phases) plan_.phases = guiding_phases(circuit_);
      add_guides(gates_, circuit_, *plan_.shape, plan_.budget, *plan_.phases);
    }
    gates_.size().definitions = gates_.size().clauses;
    add_assertions();
    return gates_.size();
  }

 private:
  void define_row(LinearSum& sum, std::span<const Gate> gates) {
    outs_.clear();
    bounds_.clear();
    for (const Gate& gate : gates) {
      const Lit out(gate.out);
      const std::int64_t bound = sum.reduced(gate.bound);
      if (tabulator_ && tabulator_->define(gate.out, sum, bound, most_cover_clauses(sum, bound))) {
        continue;
      }
      if (bound == 0 || bound > sum.total) {
        gates_.define_equal(out, Lit::constant(bound == 0));
      } else if (bound == 1 || bound == sum.total) {
        gates_.define_any(out ^ (bound != 1), sum.terms, bound != 1);
      } else if (sink_.takes_cardinality() && sum.has_unit_weights()) {
        ++gates_.size().clauses;
        sink_.add_cardinality(sum.terms, bound, out);
      } else if (!plan_.shape || !define_by_operands(gates_, out, sum, bound)) {
        outs_.push_back(out);
        bounds_.push_back(bound);
      }
    }
    if (outs_.empty()) return;
    const std::vector<Lit> reached = count(sum);
    for (std::size_t i = 0; i < outs_.size(); ++i) gates_.define_equal(outs_[i], reached[i]);
  }

  bool gets_unary_sum(const LinearSum& sum) const {
    return plan_.shape && plan_.shape->is_sparse && !is_heavy(sum);
  }

  // A cover over the cut must be no larger than the sum that it saves.
  double most_cover_clauses(const LinearSum& sum, std::int64_t bound) const {
    return gets_unary_sum(sum) ? totalizer_clauses(sum, std::span(&bound, 1)) : adder_clauses(sum);
  }

  std::vector<Lit> count(LinearSum& sum) {
    if (encoding_ == Encoding::Auto) return count_by_shape(sum);
    if (encoding_ == Encoding::Adder || is_heavy(sum)) {
      return count_with_adders(gates_, sum, bounds_);
    }
    if (encoding_ == Encoding::Totalizer) return add_in_unary(gates_, sum.terms, {}, bounds_);
    count_the_fewer(sum);
    if (encoding_ == Encoding::Sequential) return count_sequentially(gates_, sum, bounds_);
    return count_with_sorter(gates_, sum, bounds_);
  }

  std::vector<Lit> count_by_shape(LinearSum& sum) {
    const Var gate = outs_.front().var();
    if (plan_.budget && gate == plan_.budget->gate && plan_.budget->limit <= kLargestUnaryBudget) {
      count_the_fewer(sum);
      return count_sequentially(gates_, sum, bounds_);
    }
    if (!gets_unary_sum(sum)) return count_with_carries(gates_, sum, bounds_, plan_.full_adder);
    if (tabulator_ && plan_.shape->is_hidden[gate.number]) return tabulator_->count(sum, bounds_);
    return add_in_unary(gates_, sum.terms, {}, bounds_);
  }

  // A unary counter goes up to its bound, so count the failing literals where that is shorter.
  void count_the_fewer(LinearSum& sum) {
    const auto [lowest, highest] = std::minmax_element(bounds_.begin(), bounds_.end());
    if (*highest <= sum.total - *lowest + 1) return;
    for (Term& term : sum.terms) term.lit = ~term.lit;
    for (std::int64_t& bound : bounds_) bound = sum.total - bound + 1;
    for (Lit& out : outs_) out = ~out;
  }

  void add_assertions() {
    for_each_order_clause(circuit_.legend, [&](Lit a, Lit b) { gates_.add({a, b}); });
    const std::vector<Lit> required = circuit_.requirements();
    if (std::find(required.begin(), required.end(), kFalse) != required.end()) {
      const Lit contradiction = gates_.new_variable();
      gates_.add({contradiction});
      gates_.add({~contradiction});
    }
    for (const Lit lit : required) {
      if (!lit.is_constant()) gates_.add({lit});
    }
    // Some solvers refuse a formula without clauses.
    if (gates_.size().clauses == 0) gates_.add({gates_.new_variable()});
  }

  const Circuit& circuit_;
  Encoding encoding_;
  EncodingPlan& plan_;
  ClauseSink& sink_;
  Gates gates_;
  std::optional<Tabulator> tabulator_;
  std::int64_t terms_done_ = 0;
  std::vector<Lit> outs_;
  std::vector<std::int64_t> bounds_;
};

class Discard : public ClauseSink {
 public:
  explicit Discard(bool with_cardinality) : with_cardinality_(with_cardinality) {}
  void add(std::span<const Lit> /*clause*/) override {}
  bool takes_cardinality() const override { return with_cardinality_; }

 private:
  bool with_cardinality_;
};

}  // namespace

FormulaSize encode(const Circuit& circuit, Encoding encoding, ClauseSink& sink,
                   std::int64_t most_clauses) {
  EncodingPlan plan(circuit, encoding, sink);
  return Encoder(circuit, encoding, plan, sink).run(most_clauses);
}

void measure_and_encode(const Circuit& circuit, Encoding encoding, ClauseSink& sink,
                        std::int64_t most_clauses,
                        const std::function<void(const FormulaSize&)>& on_size) {
  EncodingPlan plan(circuit, encoding, sink);
  Discard discard(sink.takes_cardinality());
  std::optional<Encoder> encoder(std::in_place, circuit, encoding, plan, discard);
  const FormulaSize size = encoder->run(most_clauses);
  if (size.clauses > most_clauses) {
    double all_terms = 0;
    for_each_row(circuit, [&](const LinearSum& sum, auto) { all_terms += sum.terms.size(); });
    const double growth = encoder->terms_done() == 0 ? 1 : all_terms / encoder->terms_done();
    fail(
        "the formula would have about {:.0f} clauses, over the limit of {}; narrow the query or "
        "raise --max-clauses",
        static_cast<double>(size.clauses) * growth, most_clauses);
  }
  on_size(size);
  encoder.emplace(circuit, encoding, plan, sink).run(most_clauses);
}

}  // namespace bnn
