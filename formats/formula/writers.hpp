// One writer for each family of formats.
#pragma once

#include "formats/formula/formula_text.hpp"

namespace bnn {

// cnf, wcnf, wcnf-old, icnf, bnn and minisatcs.
void write_clauses(const Circuit& circuit, const FormulaOptions& options, FormulaText& text);
void write_opb(const Circuit& circuit, const FormulaOptions& options, FormulaText& text);
// ilp and milp.
void write_lp(const Circuit& circuit, const FormulaOptions& options, FormulaText& text);

}  // namespace bnn
