// Running a solver's command on a formula, and the rules by which what it says counts.
#pragma once

#include <filesystem>
#include <string>

#include "formats/solver_output/solver_output.hpp"
#include "tools/common/process.hpp"

namespace bnn {

struct SolverRun {
  ProcessResult process;
  SolverOutput output;  // claims nothing if the solver failed, and at most a model if it was ended
  std::string failure;  // why there is no answer, with the solver's own message; else empty
};

// The formula lies in a folder of its own. Its path goes in place of each "{}" or after the
// command; with "{out}", the answer is read from that file; "{proof}" becomes proof_path(formula).
// A command that cannot start is refused.
SolverRun run_outside_solver(const std::string& command, const std::filesystem::path& formula,
                             const ProcessLimits& limits);

inline bool writes_proof(const std::string& command) {
  return command.find("{proof}") != std::string::npos;
}
inline std::filesystem::path proof_path(const std::filesystem::path& formula) {
  return formula.parent_path() / "proof";
}

// Of what a run says that did not end well, only a model counts, since that is replayed.
SolverOutput model_alone(SolverOutput output);

}  // namespace bnn
