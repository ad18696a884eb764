// From a circuit to linear inequalities over 0/1 variables: the paper's ILP.
#pragma once

#include <functional>
#include <vector>

#include "lib/circuit/linear_sum.hpp"

namespace bnn {

struct Coefficient {
  Var var;
  std::int64_t value;
};

// Coefficients of distinct variables, plus a constant.
struct LinearForm {
  std::vector<Coefficient> coefficients;
  std::int64_t constant = 0;

  void add(Lit lit, std::int64_t weight);
  void assign(const std::vector<Term>& terms, std::int64_t sign);
};

// Takes the inequality "form >= 0".
using InequalitySink = std::function<void(const LinearForm& form)>;

// A variable past the circuit's that is fixed to 1, for constants in objectives.
inline Var unit_variable(const Circuit& circuit) { return Var{circuit.variable_count + 1}; }

// Two inequalities for each gate, with the smallest big-M that is right.
void encode_gate_inequalities(const Circuit& circuit, const InequalitySink& sink);
// The order of the choices, the requirements, and the unit variable's value.
void encode_assertion_inequalities(const Circuit& circuit, const InequalitySink& sink);

// The objective, with its constant on the unit variable.
LinearForm objective_form(const Circuit& circuit);

}  // namespace bnn
