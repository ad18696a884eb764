#include "tests/support/reference_solver.hpp"

#include <cadical.hpp>

#include "lib/base/error.hpp"

namespace bnn::test {

ReferenceSolver::ReferenceSolver(const Circuit& circuit, Encoding encoding)
    : solver_(std::make_unique<CaDiCaL::Solver>()), circuit_variables_(circuit.variable_count) {
  solver_->set("quiet", 1);
  size_ = encode(circuit, encoding, *this);
  invariant(solver_->vars() <= size_.variables);
  solver_->reserve(static_cast<int>(size_.variables));
}

ReferenceSolver::~ReferenceSolver() = default;

void ReferenceSolver::add(std::span<const Lit> clause) {
  invariant(!clause.empty());
  for (std::size_t i = 0; i < clause.size(); ++i) {
    invariant(!clause[i].is_constant());
    for (std::size_t j = 0; j < i; ++j) invariant(clause[i].var() != clause[j].var());
    solver_->add(clause[i].dimacs());
  }
  solver_->add(0);
}

std::optional<Assignment> ReferenceSolver::solve(const std::vector<Lit>& assumptions) {
  for (const Lit lit : assumptions) solver_->assume(lit.dimacs());
  if (solver_->solve() != 10) return std::nullopt;
  Assignment model;
  for (Var var{1}; var.number <= circuit_variables_; ++var.number) {
    model.set(Lit(var) ^ (solver_->val(var.number) < 0));
  }
  return model;
}

void ReferenceSolver::block(const Assignment& model, const std::vector<Var>& variables) {
  for (const Var var : variables) solver_->add((Lit(var) ^ model.holds(Lit(var))).dimacs());
  solver_->add(0);
}

}  // namespace bnn::test
