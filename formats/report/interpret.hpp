#pragma once

#include "formats/formula/write_formula.hpp"
#include "formats/solver_output/solver_output.hpp"
#include "lib/query/answer.hpp"

namespace bnn {

// What a solver's output on the query's formula says about the query. A model is replayed; one
// that fails without an excuse is an error. Unsat, optimality and counts remain the solver's claim.
Answer interpret(const Query& query, const Legend& legend, const FormulaInfo& formula,
                 const SolverOutput& output);

}  // namespace bnn
