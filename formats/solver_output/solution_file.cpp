#include "formats/solver_output/solution_file.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

constexpr double kIntegerTolerance = 0.01;
constexpr double kHighsDefaultGap = 1e-4;

std::string_view last_word(std::string_view line) { return line.substr(line.rfind(' ') + 1); }

double real_number(const Scanner& scanner, std::string_view word) {
  const double value = parse_number(word).value_or(HUGE_VAL);
  if (std::abs(value) >= 9e18) scanner.refuse("expected a number, found " + quote(word));
  return value;
}

void start_model(SolverOutput& output, bool zeros_left_out) {
  output.model = PrintedModel{.may_be_bits = false,
                              .named = true,
                              .zeros_left_out = zeros_left_out,
                              .ending = PrintedModel::Ending::Certain};
  if (output.claim == Claim::Unknown) output.claim = Claim::Satisfiable;
}

void finish_line(Scanner& scanner) {
  if (!scanner.skip_line()) scanner.refuse("the solution stops within a line; it is cut off");
}

// "NAME VALUE ...". Columns with other names than ours are helpers.
void read_column(Scanner& scanner, PrintedModel& model) {
  if (const std::int32_t number = variable_number(scanner.word(), "x")) {
    const double value = real_number(scanner, scanner.word());
    const bool holds = value > 0.5;
    if (std::abs(value - (holds ? 1 : 0)) > kIntegerTolerance) {
      scanner.refuse(
          fmt::format("x{} is {}, not 0 or 1; solve with the integer constraints", number, value));
    }
    model.literals.push_back(holds ? number : -number);
  }
  finish_line(scanner);
}

void read_scip(std::string status, Scanner& scanner, SolverOutput& output) {
  output.source = "SCIP";
  while (!status.starts_with("solution status:") && !status.starts_with("SCIP Status :")) {
    if (scanner.skip_space() == Scanner::kEnd) scanner.refuse("SCIP's log ends without a status");
    status = rest_of_line(scanner);
  }
  if (boost::contains(status, "optimal solution found")) output.claim = Claim::Optimum;
  if (boost::contains(status, "infeasible")) output.claim = Claim::Unsatisfiable;
  while (!output.model && scanner.skip_space() != Scanner::kEnd) {
    const std::string line = rest_of_line(scanner);
    if (!line.starts_with("objective value:")) continue;
    output.objective = objective_value(scanner, last_word(line));
    start_model(output, true);
    // In SCIP's log, an empty line ends the solution.
    while (scanner.skip_blanks() != '\n' && scanner.peek() != Scanner::kEnd) {
      read_column(scanner, *output.model);
    }
  }
}

void read_cbc(std::string_view status, Scanner& scanner, SolverOutput& output) {
  output.source = "CBC";
  if (status.starts_with("Infeasible") || status.starts_with("Integer infeasible")) {
    output.claim = Claim::Unsatisfiable;
    return;
  }
  const bool solved = status.starts_with("Optimal") || status.starts_with("Stopped");
  if (!solved || boost::contains(status, "no integer solution")) return;
  if (status.starts_with("Optimal - ")) output.claim = Claim::Optimum;
  output.objective = objective_value(scanner, last_word(status));
  start_model(output, true);
  while (scanner.skip_space() != Scanner::kEnd) {
    if (scanner.word() == "**") scanner.word();  // marks a value just outside its bounds
    read_column(scanner, *output.model);
  }
}

std::string next_line(Scanner& scanner, std::string_view start) {
  scanner.skip_space();
  std::string line = rest_of_line(scanner);
  if (line.empty() || !line.starts_with(start)) {
    scanner.refuse(
        fmt::format("HiGHS's solution file is cut off or in another style: found {}", quote(line)));
  }
  return line;
}

void read_highs(Scanner& scanner, SolverOutput& output) {
  output.source = "HiGHS";
  output.hidden_gap = kHighsDefaultGap;
  const std::string status = next_line(scanner, "");
  if (status == "Optimal") output.claim = Claim::Optimum;
  if (boost::contains(status, "nfeasible")) output.claim = Claim::Unsatisfiable;
  next_line(scanner, "# Primal solution values");
  if (next_line(scanner, "") != "Feasible") return;
  output.objective = objective_value(scanner, last_word(next_line(scanner, "Objective ")));
  // The sparse style negates the number.
  const double columns = std::abs(real_number(scanner, last_word(next_line(scanner, "# Col"))));
  start_model(output, true);
  for (auto left = static_cast<std::int64_t>(columns); left > 0; --left) {
    read_column(scanner, *output.model);
  }
}

// "(define-fun NAME () SORT\n VALUE)", where NAME is k!7 for WCNF and OPB files, or x7.
void read_z3_definition(Scanner& scanner, PrintedModel& model) {
  const std::string_view name = scanner.word();
  const std::int32_t number = variable_number(name, name.starts_with('x') ? "x" : "k!");
  finish_line(scanner);
  const std::string_view value = scanner.word();
  if (number != 0) {
    const bool holds = value == "true)" || value == "1)";
    if (!holds && value != "false)" && value != "0)") {
      scanner.refuse(fmt::format("expected a truth value, found {}", quote(value)));
    }
    model.literals.push_back(holds ? number : -number);
  }
  finish_line(scanner);
}

void read_z3(std::string_view status, Scanner& scanner, SolverOutput& output) {
  output.source = "z3";
  if (status == "unsat") output.claim = Claim::Unsatisfiable;
  if (status != "sat") return;
  output.claim = Claim::Satisfiable;
  while (scanner.skip_space() != Scanner::kEnd) {
    const std::string_view word = scanner.word();
    if (word == "(define-fun") {
      if (!output.model) start_model(output, false);
      read_z3_definition(scanner, *output.model);
      continue;
    }
    // A closed search ends with the objective's value, an open one with "[LOW:HIGH]".
    if (word.find_first_not_of("0123456789") == std::string_view::npos) {
      output.objective = objective_value(scanner, word);
      output.claim = Claim::Optimum;
    }
    finish_line(scanner);
  }
}

}  // namespace

std::string rest_of_line(Scanner& scanner) {
  constexpr std::size_t kLongestLine = 200;
  std::string line;
  while (line.size() < kLongestLine) {
    const std::string_view word = scanner.word();
    if (word.empty()) break;
    line.append(line.empty() ? "" : " ").append(word);
  }
  scanner.skip_line();
  return line;
}

std::int64_t objective_value(const Scanner& scanner, std::string_view word) {
  return std::llround(real_number(scanner, word));
}

bool read_named_solution(std::string_view line, Scanner& scanner, SolverOutput& output) {
  if (line.starts_with("Welcome to the CBC") || line.starts_with("Running HiGHS")) {
    // CBC's log has lines like a solution file's first, but about the linear relaxation.
    fail("{}: this is the solver's log; pass the solution file that it writes", scanner.name());
  }
  if (line.starts_with("solution status:") || line.starts_with("SCIP ")) {
    read_scip(std::string(line), scanner, output);
  } else if (boost::contains(line, " - objective value ")) {
    read_cbc(line, scanner, output);
  } else if (line == "Model status") {
    read_highs(scanner, output);
  } else if (line == "sat" || line == "unsat" || line == "unknown" || line == "timeout") {
    read_z3(line, scanner, output);
  } else {
    return false;
  }
  while (scanner.skip_line()) {
  }
  return true;
}

}  // namespace bnn
