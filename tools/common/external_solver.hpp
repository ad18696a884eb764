#pragma once

#include <string>

#include "lib/encode/encode.hpp"
#include "lib/search/decider.hpp"

namespace bnn {

// Writes the circuit as DIMACS to a temporary file, runs the shell command on it and reads what it
// prints. A stop kills the solver.
search::Finding run_external_solver(const std::string& command, const Circuit& circuit,
                                    Encoding encoding);

}  // namespace bnn
