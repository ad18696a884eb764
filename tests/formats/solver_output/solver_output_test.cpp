// The shapes here were taken from the real programs; tests/cli/ runs those that Debian has.
#include "formats/solver_output/solver_output.hpp"

#include <gmock/gmock.h>

#include "lib/base/error.hpp"

namespace bnn::test {
namespace {

// Such as "sat 01? o=2", for a formula with that many variables; or the error.
std::string reading_of(const std::string& text, int variables = 3) {
  try {
    // A few bytes at a time, as from a pipe.
    Scanner scanner("out", [rest = std::string_view(text)](std::span<char> buffer) mutable {
      const std::size_t count = rest.copy(buffer.data(), 1 + rest.size() % 11);
      rest.remove_prefix(count);
      return count;
    });
    const SolverOutput output = read_solver_output(scanner);
    std::string reading =
        std::array{"unknown", "sat", "unsat", "optimum"}[static_cast<int>(output.claim)];
    if (output.model) {
      const Assignment assignment = assignment_of(output, variables);
      reading += ' ';
      for (Var var{1}; var.number <= variables; ++var.number) {
        const std::optional<bool> value = assignment.value(Lit(var));
        reading += !value ? '?' : *value ? '1' : '0';
      }
    }
    if (output.objective) reading += fmt::format(" o={}", *output.objective);
    if (output.count) reading += (output.count_is_exact ? " #" : " ~") + *output.count;
    return reading;
  } catch (const Error& error) {
    return error.what();
  }
}

using OutputCases = std::vector<std::pair<std::string, std::string>>;

void expect_readings(const OutputCases& cases) {
  for (const auto& [text, reading] : cases) {
    EXPECT_EQ(reading_of(text), reading) << text;
    std::string windows = "\xEF\xBB\xBF";
    for (const char byte : text) windows += byte == '\n' ? "\r\n" : std::string(1, byte);
    EXPECT_EQ(reading_of(windows), reading) << text;
  }
}

TEST(SolverOutput, SatSolvers) {
  expect_readings({{"c hello\ns SATISFIABLE\nv -1 2\nc between\nv -3 0\nc bye\n", "sat 010"},
                   {"v -1 2 3 0\ns SATISFIABLE\n", "sat 011"},
                   {"s SATISFIABLE\nv 2 0", "sat ?1?"},
                   {"s SATISFIABLE\nv 1 0\n", "sat 1??"},
                   {"s SATISFIABLE\nv 0\n", "sat ???"},
                   {"s SATISFIABLE\nv -1 2 \n", "sat 01?"},
                   {"s SATISFIABLE\nv \n", "sat ???"},
                   {"s UNSATISFIABLE\n", "unsat"},
                   {"s UNKNOWN\n", "unknown"},
                   {"c UNKNOWN\n", "unknown"},
                   {"c caught signal 15 (SIGTERM)\nc raising signal 15 (SIGTERM)\n", "unknown"},
                   {"s INDETERMINATE\n", "unknown"},
                   {"SAT\n-1 2 0\n", "sat 01?"},
                   {"SAT\n 0\n", "sat ???"},
                   {"UNSAT\n", "unsat"},
                   {"INDET\n", "unknown"},
                   {"|  Parse time: 0.00 s |\nCPU time : 0.1 s\n\nUNSATISFIABLE\n", "unsat"},
                   {"restarts : 1\n\nSATISFIABLE\n", "sat"},
                   {"r=SAT\n-1 2 0\n", "sat 01?"},
                   {"r=UNSAT\nr=UNSAT\n", "unsat"},
                   {"1 -2 3 0\n", "unknown 101"}});
}

TEST(SolverOutput, Optimizers) {
  expect_readings(
      {{"v -1 2 -3 0\no 3\nv 1 -2 -3 0\no 2\ns OPTIMUM FOUND\n", "optimum 100 o=2"},
       {"o 9\no 2\ns OPTIMUM FOUND\nv 1 -2\n", "optimum 10? o=2"},
       {"o 2\ns OPTIMUM FOUND\nv 011\n", "optimum 011 o=2"},
       {"o 2\ns OPTIMUM FOUND\nv 100\n", "optimum 100 o=2"},
       {"o 2\ns OPTIMUM FOUND\nv 1 1 0\n", "optimum 110 o=2"},
       {"o 2\ns OPTIMUM FOUND\nv 0 1\nv 0\n", "optimum 010 o=2"},
       {"o 5\ns UNKNOWN\nv 001\n", "unknown 001 o=5"},
       {"s SATISFIABLE\nv x1\nv -x3\n", "sat 1?0"},
       {"c Answer: 1\nv x1 x2\nc Answer: 2\nv -x1 x2\ns SATISFIABLE\n", "sat 01?"},
       {"sat\n(define-fun k!3 () Bool\n  true)\n(define-fun k!1 () Bool\n  false)\n   2\n",
        "optimum 0?1 o=2"},
       {"sat\n(define-fun y_1 () Real\n  1.0)\n(define-fun x2 () Int\n  1)\n  [0:2]\n", "sat ?1?"},
       {"unsat\n  [0:2]\n", "unsat"},
       {"timeout\n", "unknown"}});
}

TEST(SolverOutput, SolutionFiles) {
  const std::string highs =
      "\n\n# Primal solution values\nFeasible\nObjective 2\n# Columns 3\n"
      "x1 1\nx2 -0\ny 0.5\n# Rows 1\nx3 1\n";
  expect_readings(
      {{"solution status: optimal solution found\nobjective value: 2\nx1 0.9999999 \t(obj:2)\n"
        "x3 1e-09 (obj:0)\nx_2 7 (obj:0)\n",
        "optimum 100 o=2"},
       {"solution status: gap limit reached\nobjective value: 3\nx2 1 (obj:3)\n", "sat 010 o=3"},
       {"solution status: time limit reached\nno solution available\n", "unknown"},
       {"solution status: infeasible\nno solution available\n", "unsat"},
       {"SCIP version 9.2\n 0 deleted vars\no 0.1s| 1 |\n"
        "SCIP Status        : problem is solved [optimal solution found]\nGap : 0.00 %\n\n"
        "objective value: 2\nx3 1 (obj:2)\n\nStatistics\n",
        "optimum 001 o=2"},
       {"Optimal - objective value 1.99999999\n  0 x1  1  2\n** 1 x3 1.000001 0\n",
        "optimum 101 o=2"},
       {"Optimal (within gap tolerance) - objective value 4.0\n 0 x1 1 4\n", "sat 100 o=4"},
       {"Stopped on time - objective value 4.0\n 0 x1 1 4\n", "sat 100 o=4"},
       {"Stopped on time (no integer solution - continuous used) - objective value 1.5\n 0 x1 0.5 "
        "4\n",
        "unknown"},
       {"Integer infeasible - objective value 0.0\n 0 x1 0.5 0\n", "unsat"},
       {"Model status\nOptimal" + highs, "optimum 100 o=2"},
       {"Model status\nTime limit reached" + highs, "sat 100 o=2"},
       {"Model status\nInfeasible\n\n# Primal solution values\nNone\n", "unsat"}});
}

TEST(SolverOutput, Counters) {
  expect_readings(
      {{"s SATISFIABLE\nc s type pmc\nc s exact arb int 123456789012345678901234\n",
        "sat #123456789012345678901234"},
       {"c s approx arb int 96\n", "unknown ~96"},
       {"s SATISFIABLE\ns mc 96\n", "sat ~96"},
       {"s UNSATISFIABLE\nc s exact arb int 0\n", "unsat #0"},
       {"s SATISFIABLE\nv 1 0\ns SOLUTIONS 1\n", "sat 1?? #1"},
       {"s SATISFIABLE\nv 1 0\ns SATISFIABLE\nv -1 0\ns UNSATISFIABLE\n", "sat 0?? #2"}});
}

TEST(SolverOutput, RefusesWhatIsCutOffOrContradictory) {
  const OutputCases cases = {
      {"", "empty"},
      {" \n", "empty"},
      {"c parsing\nc solving", "no verdict"},
      {"\x89PNG\r\n\x1a\n", "no verdict"},
      {"o 4\n", "no verdict"},
      {"p cnf 1 1\n1 0\n", "this is a formula"},
      {"s UNSATISF", "'UNSATISF' is no verdict"},
      {"s SATISFIABLE\nv 1 -2", "cut off after 2 of 3"},
      {"s SATISFIABLE\nv 1 -2\n", "cut off after 2 of 3"},
      {"s SATISFIABLE\nv 1\n", "cut off after 1 of 3"},
      {"s SATISFIABLE\nv 1 -", "out:2: the model is cut off"},
      {"SAT\n-1 2", "cut off"},
      {"s SATISFIABLE\nv 2 0 3 0\n", "damaged at '3'"},
      {"s SATISFIABLE\nv 99999999999 0\n", "damaged"},
      {"s SATISFIABLE\nv -4 0\n", "another formula"},
      {"s SATISFIABLE\nv 2 -2 0\n", "both true and false"},
      {"o 1\ns OPTIMUM FOUND\nv 01", "cut off"},
      {"o 1\ns OPTIMUM FOUND\nv 0110\n", "another formula"},
      {"s UNSATISFIABLE\ns SATISFIABLE\n", "both satisfiable and"},
      {"s UNSATISFIABLE\nv 1 0\n", "both satisfiable and"},
      {"s UNSATISFIABLE\ns mc 4\n", "both satisfiable and"},
      {"s mc 12", "cut off"},
      {"s SATISFIABLE\nc Models : 5", "cut off"},
      {"c solving\nc caught signal 11 (SIGSEGV)\n", "no verdict"},
      {"c s exact arb int 1e9\n", "expected a count"},
      {"s mc 1\ns mc 2\n", "two different counts"},
      {"Optimal - objective value 1\n 0 x1 0.5 1\n", "not 0 or 1"},
      {"Optimal - objective value 1\n 0 x1 1", "cut off"},
      {"Welcome to the CBC MILP Solver\nOptimal - objective value 0\n", "log"},
      {"Model status\nOptimal\n\n# Primal solution values\nFeasible\n"
       "Objective 2\n# Columns 3\nx1 1\n",
       "cut off"}};
  for (const auto& [text, fault] : cases)
    EXPECT_THAT(reading_of(text), testing::HasSubstr(fault)) << text;
}

TEST(SolverOutput, RefusesALogThatQuotesAnotherHeader) {
  for (const std::string header :
       {"c found 'p cnf 3 4' header\n", "c parsed 'p cnf 3 4' header\n",
        "c parsed header 'p cnf 3 4'\n",
        "c -- header says num vars:   3\nc -- header says num clauses:   4\n"}) {
    const std::string log = header + "s UNSATISFIABLE\n";
    Scanner scanner = Scanner::of_bytes("log", log);
    const SolverOutput output = read_solver_output(scanner);
    EXPECT_NO_THROW(refuse_other_formula(output, 3, 4)) << header;
    EXPECT_THROW(refuse_other_formula(output, 2, 4), Error) << header;
    EXPECT_THROW(refuse_other_formula(output, 3, 5), Error) << header;
  }
}

TEST(SolverOutput, ReadsModelsLongerThanItsBuffer) {
  constexpr int kVariables = 300'000;
  std::string bits, literals;
  for (int number = 1; number <= kVariables; ++number) {
    bits += number % 3 == 0 ? '1' : '0';
    literals += fmt::format(" {}", number % 3 == 0 ? number : -number);
  }
  EXPECT_TRUE(reading_of("s SATISFIABLE\nv " + bits + "\n", kVariables) == "sat " + bits);
  EXPECT_TRUE(reading_of("SAT\n" + literals + " 0\n", kVariables) == "sat " + bits);
}

}  // namespace
}  // namespace bnn::test
