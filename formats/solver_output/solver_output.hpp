// What SAT, MaxSAT, pseudo-Boolean and MILP solvers and model counters print.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/dimacs/scanner.hpp"
#include "lib/circuit/legend.hpp"

namespace bnn {

enum class Claim { Unknown, Satisfiable, Unsatisfiable, Optimum };

struct SolverOutput {
  std::string name;  // of the file, for messages
  Claim claim = Claim::Unknown;
  std::optional<std::vector<std::int32_t>> model;  // DIMACS literals; it may be partial
  bool model_is_bits = false;                      // "0110": one digit for every variable
  bool zeros_left_out = false;                     // a MILP solution: the rest is false
  std::optional<std::int64_t> objective;
  std::optional<std::string> count;  // decimal
  bool count_is_exact = true;
};

// Reads to the end. Output that is empty, cut off or contradicts itself is refused.
SolverOutput read_solver_output(Scanner& scanner);

// The output's model. One that does not fit a formula with that many variables is refused.
Assignment assignment_of(const SolverOutput& output, std::int64_t variables);

}  // namespace bnn
