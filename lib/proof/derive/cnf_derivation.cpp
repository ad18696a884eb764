// A helper variable is defined by its own clauses or, if it is a unary digit, by the sum that it
// counts. A gate's clauses then follow from its inequalities, once the equations of the adders
// have carried those over to the last bits; or, for a table, by trying every case.
#include "lib/proof/derive/cnf_derivation.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "lib/base/control.hpp"
#include "lib/encode/commentary.hpp"
#include "lib/proof/derive/images.hpp"
#include "lib/proof/derive/link_circuit.hpp"
#include "lib/proof/derive/table_lemmas.hpp"

namespace bnn::proof {
namespace {

class ClauseDeriver final : public ClauseSink, public Commentary {
 public:
  ClauseDeriver(Prover& prover, const DefinedCircuit& circuit, Encoding encoding,
                std::span<const std::int32_t> numbers)
      : prover_(prover),
        circuit_(circuit),
        numbers_(numbers),
        tabulated_(prove_tables(prover, circuit, encoding)),
        replacements_(prover, circuit),
        row_mark_(prover.last_id()) {}

  Commentary* commentary() override { return this; }

  // A helper's clauses wait for the remark that may follow them.
  void add(std::span<const Lit> literals) override {
    Clause clause;
    for (const Lit lit : literals) clause.push_back(in_proof(lit));
    if (!circuit_.contains(clause.front())) return waiting_.push_back(std::move(clause));
    flush();
    if (tabulated_.contains(clause)) return;
    const Id mark = prover_.last_id();
    kept_.push_back(derive_for_gate(clause));
    prover_.erase_after(mark, {kept_.back()});
  }

  void row(const LinearSum& sum) override {
    finish_row();
    report_progress(static_cast<double>(rows_) / static_cast<double>(circuit_.rows.size()));
    scale_ = sum.divisor / circuit_.rows[rows_++].sum.divisor;
  }

  void replaced(Var gate, Lit value) override {
    const Lit out = in_proof(Lit(gate)), image = in_proof(value);
    kept_.push_back(prover_.rup({~out, image}));
    kept_.push_back(prover_.rup({out, ~image}));
    replacements_.set(out, image, kept_.end()[-2], kept_.back());
  }

  void table(std::span<const Var> support) override {
    flush();
    support_.clear();
    for (const Var var : support) support_.push_back(in_proof(Lit(var)));
  }

  void implies(Lit premise, Lit conclusion) override {
    flush();
    prove({~in_proof(premise), in_proof(conclusion)}, support_);
  }

  // Neurons with like weights share their first adders, and so these inequalities.
  void rewritten(std::span<const Term> given, Interval range, std::int64_t scale) override {
    flush();
    std::vector<Term> terms = in_proof(given);
    const auto [entry, is_new] = equations_.try_emplace({terms, range.low, range.high});
    if (is_new) {
      entry->second[0] = establish(terms, range.low);
      for (Term& term : terms) term.weight = -term.weight;
      entry->second[1] = establish(terms, -range.high);
    }
    for (const int side : {0, 1}) rewritings_[side].add(entry->second[side], scale);
  }

  void counted(Lit given, std::span<const Term> terms, std::int64_t bound) override {
    const Lit lit = in_proof(given);
    const auto is_its = [&](const Clause& clause) { return clause.front().var() == lit.var(); };
    if (meanings_.contains(lit)) return extend_digit(lit, in_proof(terms), bound);
    if (std::ranges::none_of(waiting_, is_its)) return flush();
    define_digit(lit, in_proof(terms), bound);
    digit_clauses_[lit.var()] = waiting_;
    flush();
  }

  void finish_row() {
    flush();
    prover_.erase_after(row_mark_, std::exchange(kept_, {}));
    row_mark_ = prover_.last_id();
    support_.clear();
    rewritings_ = {};
    meanings_.clear();
    digit_clauses_.clear();
  }

 private:
  // What a digit's literal implies, and the bound that this is about.
  struct Meaning {
    Id id = kTrivial;
    std::int64_t bound = 0;
  };

  Lit in_proof(Lit lit) {
    const std::int32_t own = circuit_.circuit.variable_count, number = lit.var().number;
    if (number <= own) return circuit_.in_proof(lit);
    for (std::int32_t next = own + std::ssize(helpers_) + 1; next <= number; ++next)
      helpers_.push_back(prover_.new_variable(numbers_.empty() ? next : numbers_[next]));
    return helpers_[number - own - 1] ^ lit.negated();
  }

  std::vector<Term> in_proof(std::span<const Term> given) {
    std::vector<Term> terms;
    terms.reserve(given.size());
    for (const Term& term : given) terms.push_back({in_proof(term.lit), term.weight});
    return terms;
  }

  Id prove(const Clause& clause, std::span<const Lit> splits) {
    const std::optional<Id> id = prover_.prove(clause, splits, kMostTableCases);
    if (!id) throw NotDerived("a clause of the CNF could not be derived");
    return *id;
  }

  // Cases can only prove a clause, so the inequality gets a variable that is then shown to hold.
  Id establish(const std::vector<Term>& terms, std::int64_t bound) {
    const Lit holds = prover_.new_variable();
    const Id id = prover_.define(holds, terms, bound);
    std::vector<Lit> splits = support_;
    for (const Term& term : terms) splits.push_back(term.lit);
    prove({holds}, splits);
    prover_.erase_after(id);
    return kept_.emplace_back(id);
  }

  void flush() {
    const Id mark = prover_.last_id();
    std::vector<Id> ids;
    for (const Clause& clause : waiting_) {
      ids.push_back(meanings_.contains(clause.front()) ? derive_for_digit(clause, waiting_)
                                                       : prover_.red(clause));
    }
    kept_.insert(kept_.end(), ids.begin(), ids.end());
    prover_.erase_after(mark, std::move(ids));
    waiting_.clear();
  }

  void define_digit(Lit lit, const std::vector<Term>& terms, std::int64_t bound) {
    const Id id = prover_.define(lit, terms, bound);
    meanings_[lit] = {id, bound};
    meanings_[~lit] = {id + 1, bound};
  }

  // Where the weights skip values, one digit stands for several bounds. A stand-in for the new
  // bound has the same clauses, and so the same value.
  void extend_digit(Lit lit, const std::vector<Term>& terms, std::int64_t bound) {
    flush();
    const Lit stand_in = prover_.new_variable();
    define_digit(stand_in, terms, bound);
    const std::vector<Clause>& clauses = digit_clauses_.at(lit.var());
    std::vector<Lit> operands;
    for (Clause clause : clauses) {
      operands.insert(operands.end(), clause.begin(), clause.end());
      if (clause.front().var() != lit.var()) continue;
      clause.front() = stand_in ^ (clause.front() != lit);
      derive_for_digit(clause, clauses);
    }
    const bool is_lower = bound < meanings_[~lit].bound;
    const Id implied = meanings_[stand_in ^ is_lower].id;
    const Id same = prove({~lit ^ is_lower, stand_in ^ is_lower}, operands);
    meanings_[lit ^ is_lower] = {
        prover_.pol(Combination().add(implied).add(same, prover_.at(implied).degree)), bound};
  }

  Id meaning_of(Lit lit) const {
    const auto found = meanings_.find(lit);
    return found == meanings_.end() ? kTrivial : found->second.id;
  }

  Combination meanings_against(const Clause& clause) const {
    Combination sum;
    for (const Lit lit : clause) sum.add(meaning_of(~lit));
    return sum;
  }

  // A totalizer's clause is the sum of its digits' meanings. A counter's cell clashes with each of
  // its operands alone.
  Id derive_for_digit(const Clause& clause, const std::vector<Clause>& definition) {
    const Id sum = prover_.pol(meanings_against(clause));
    if (prover_.follows(clause)) return prover_.rup(clause);
    std::vector<Lit> splits;
    for (const Clause& other : definition) splits.insert(splits.end(), other.begin(), other.end());
    for (const Lit operand : splits) {
      prover_.pol(meanings_against({clause.front(), operand}));
      prover_.pol(meanings_against({clause.front(), ~operand}));
    }
    const std::vector<Lit> rest = literals_of(prover_, {sum});
    splits.insert(splits.end(), rest.begin(), rest.end());
    return prove(clause, splits);
  }

  Id derive_for_gate(const Clause& clause) {
    if (prover_.follows(clause)) return prover_.rup(clause);
    const Lit assumed = ~clause.front();
    Combination rest = meanings_against(clause);
    rest.add(rewritings_[assumed.negated() ? 0 : 1], 1);
    if (circuit_.row_of(assumed) == nullptr || (rest.operations().empty() && !support_.empty()))
      return prove(clause, support_);
    // The gate's own replacement is not known yet, so only its operands are replaced.
    const Id sum =
        prover_.pol(replacements_.substituted(circuit_.implied_by(assumed)).add(rest, scale_));
    return prove(clause, literals_of(prover_, {sum}));
  }

  Prover& prover_;
  const DefinedCircuit& circuit_;
  std::span<const std::int32_t> numbers_;
  std::vector<Lit> helpers_;
  std::set<Clause> tabulated_;
  Images replacements_;
  std::map<std::tuple<std::vector<Term>, std::int64_t, std::int64_t>, std::array<Id, 2>> equations_;
  std::vector<Clause> waiting_;
  std::size_t rows_ = 0;

  // Of the row at hand.
  Id row_mark_;
  std::vector<Id> kept_;
  std::int64_t scale_ = 1;  // of the encoder's sum in the circuit's
  std::vector<Lit> support_;
  std::array<Combination, 2> rewritings_;  // the sum is at least, and at most, what stands for it
  std::map<Lit, Meaning> meanings_;
  std::map<Var, std::vector<Clause>> digit_clauses_;
};

}  // namespace

void write_cnf_derivation(const Query& query, const Circuit& circuit, Encoding encoding,
                          std::span<const std::int32_t> numbers, ProofSink& sink) {
  Prover prover(query, circuit.legend.windows, sink);
  DefinedCircuit defined(prover, circuit, numbers);
  link_circuit(prover, query, defined);
  ClauseDeriver deriver(prover, defined, encoding, numbers);
  encode(circuit, encoding, deriver);
  deriver.finish_row();
}

}  // namespace bnn::proof
