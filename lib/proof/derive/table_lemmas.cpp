#include "lib/proof/derive/table_lemmas.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "lib/encode/commentary.hpp"

namespace bnn::proof {
namespace {

class TableProver final : public ClauseSink, public Commentary {
 public:
  TableProver(Prover& prover, const DefinedCircuit& circuit) : prover_(prover), circuit_(circuit) {}

  Commentary* commentary() override { return this; }
  void row(const LinearSum& /*sum*/) override { table_.clear(); }
  void replaced(Var /*gate*/, Lit /*value*/) override {}
  void implies(Lit /*premise*/, Lit /*conclusion*/) override {}
  void counted(Lit /*lit*/, std::span<const Term> /*terms*/, std::int64_t /*bound*/) override {}
  // That table was of a part of the sum.
  void rewritten(std::span<const Term> /*terms*/, Interval /*range*/,
                 std::int64_t /*scale*/) override {
    table_.clear();
  }

  void table(std::span<const Var> support) override {
    table_.clear();
    for (const Var var : support) table_.push_back(circuit_.in_proof(Lit(var)));
  }

  void add(std::span<const Lit> literals) override {
    const auto is_helper = [&](Lit lit) {
      return lit.var().number > circuit_.circuit.variable_count;
    };
    if (table_.empty() || std::ranges::any_of(literals, is_helper)) return;
    if (table_ != support_) prove_waiting();
    support_ = table_;
    Clause& clause = waiting_.emplace_back();
    for (const Lit lit : literals) clause.push_back(circuit_.in_proof(lit));
  }

  std::set<Clause> finish() {
    prove_waiting();
    return std::move(proved_);
  }

 private:
  void prove_waiting() {
    const Id mark = prover_.last_id();
    // Together they take each case once, and a few steps for each clause.
    const double cases = std::ldexp(1, static_cast<int>(support_.size()));
    double cases_apart = 0;
    std::vector<Clause> open;
    for (const Clause& clause : waiting_) {
      if (prover_.follows(clause)) continue;
      cases_apart += std::ldexp(cases, 1 - static_cast<int>(clause.size()));
      open.push_back(clause);
    }
    if (cases_apart > cases + 4 * static_cast<double>(open.size())) prove_together(open);

    std::vector<Id> ids;
    for (const Clause& clause : std::exchange(waiting_, {})) {
      const std::optional<Id> id = prover_.prove(clause, support_, kMostTableCases);
      if (!id) continue;
      ids.push_back(*id);
      proved_.insert(clause);
    }
    prover_.erase_after(mark, std::move(ids));
  }

  void prove_together(const std::vector<Clause>& clauses) {
    std::vector<Term> each_holds;
    for (const Clause& clause : clauses) {
      std::vector<Term> terms;
      for (const Lit lit : clause) terms.push_back({lit});
      prover_.define(each_holds.emplace_back(Term{prover_.new_variable()}).lit, terms, 1);
    }
    const Lit all_hold = prover_.new_variable();
    prover_.define(all_hold, each_holds, std::ssize(each_holds));
    prover_.prove({all_hold}, support_, kMostTableCases);
  }

  Prover& prover_;
  const DefinedCircuit& circuit_;
  std::vector<Lit> table_;    // the support of the one at hand
  std::vector<Lit> support_;  // of the waiting clauses
  std::vector<Clause> waiting_;
  std::set<Clause> proved_;
};

}  // namespace

std::set<Clause> prove_tables(Prover& prover, const DefinedCircuit& circuit, Encoding encoding) {
  TableProver tables(prover, circuit);
  encode(circuit.circuit, encoding, tables);
  return tables.finish();
}

}  // namespace bnn::proof
