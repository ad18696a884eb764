#pragma once

#include "formats/map/variable_map.hpp"
#include "formats/solver_output/solver_output.hpp"
#include "lib/query/answer.hpp"

namespace bnn {

// What a solver's output on the query's formula says about the query. A model is replayed; one
// that fails without an excuse is an error. Unsat, optimality and counts remain the solver's claim.
Answer interpret(const Query& query, const Legend& legend, const FormulaInfo& formula,
                 const SolverOutput& output);

// The same for a stored formula. It refuses an output that shows itself to be another formula's.
inline Answer interpret(const VariableMap& map, const SolverOutput& output) {
  refuse_other_formula(output, map.formula.variables, map.formula.constraints);
  return interpret(map.loaded.query, map.legend, map.formula, output);
}

}  // namespace bnn
