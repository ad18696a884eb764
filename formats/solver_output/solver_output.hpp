// What SAT, MaxSAT, pseudo-Boolean and MILP solvers and model counters print.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "formats/solver_output/printed_model.hpp"
#include "formats/stream/scanner.hpp"

namespace bnn {

enum class Claim { Unknown, Satisfiable, Unsatisfiable, Optimum };

struct SolverOutput {
  std::string name;  // of the file, for messages
  std::string source = "solver";
  Claim claim = Claim::Unknown;
  std::optional<PrintedModel> model;  // the last one

  std::optional<std::int64_t> objective;
  // The relative gap that this solver, by default, calls optimal without saying so.
  double hidden_gap = 0;

  std::optional<std::string> count;  // decimal
  bool count_is_exact = true;
  // Models, then "unsatisfiable": a count for a counting query, and a contradiction otherwise.
  bool exhausted_models = false;

  // The counts of each `p cnf` header that the log quotes.
  std::set<std::int64_t> header_variables, header_clauses;
};

// Reads to the end. Output that is empty, cut off or contradicts itself is refused.
SolverOutput read_solver_output(Scanner& scanner);

// Refuses a log that quotes the header of another formula than the one with these counts.
void refuse_other_formula(const SolverOutput& output, std::int64_t variables, std::int64_t clauses);

// The output's model. One that does not fit a formula with that many variables is refused.
Assignment assignment_of(const SolverOutput& output, std::int64_t variables);

}  // namespace bnn
