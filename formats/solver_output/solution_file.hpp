// Solvers that list variables by name: SCIP, CBC, HiGHS and z3's optimizer.
#pragma once

#include <string>
#include <string_view>

#include "formats/solver_output/solver_output.hpp"

namespace bnn {

// Consumes the rest of the line; gives its start, with single blanks between the words.
std::string rest_of_line(Scanner& scanner);

// The integer nearest to an objective's value.
std::int64_t objective_value(const Scanner& scanner, std::string_view word);

// If `line`, which was just read, opens such a solution, reads the rest of the output.
bool read_named_solution(std::string_view line, Scanner& scanner, SolverOutput& output);

}  // namespace bnn
