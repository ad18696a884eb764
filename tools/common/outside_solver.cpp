#include "tools/common/outside_solver.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

// Solvers have no common exit code for giving up, and many print "s UNKNOWN" after an error too.
constexpr int kClaspGaveUp = 1, kClaspGaveUpWithModel = 11, kCryptoMiniSatGaveUp = 15;
constexpr int kEndedByTimeout = 124;  // timeout(1), whose solver may print nothing
constexpr int kNotExecutable = 126, kNotFound = 127;

std::string shell_word(const std::string& path) {
  constexpr std::string_view kHarmless =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/";
  if (path.find_first_not_of(kHarmless) == std::string::npos) return path;
  // The empty quotes keep a brace in the path from starting a placeholder.
  return "'" + boost::replace_all_copy(boost::replace_all_copy(path, "'", "'\\''"), "{", "{''") +
         "'";
}

bool gave_up(const ProcessResult& process, const SolverOutput& output) {
  if (process.status == kClaspGaveUpWithModel) return output.model.has_value();
  const bool complains =
      !process.last_error.empty() && process.last_error.find("INTERRUPTED") == std::string::npos;
  return (process.status == kClaspGaveUp || process.status == kCryptoMiniSatGaveUp) && !complains &&
         (output.model || output.claim == Claim::Unknown);
}

}  // namespace

SolverOutput model_alone(SolverOutput output) {
  return {.name = output.name,
          .claim = output.model ? Claim::Satisfiable : Claim::Unknown,
          .model = std::move(output.model),
          .objective = output.objective};
}

SolverRun run_outside_solver(const std::string& command, const std::filesystem::path& formula,
                             const ProcessLimits& limits) {
  using End = ProcessResult::End;
  const std::string name = "the solver " + quote(command);
  const std::filesystem::path result = formula.parent_path() / "result";
  const bool writes_file = command.find("{out}") != std::string::npos;
  std::string line(trim(command));
  if (line.find("{}") == std::string::npos) {
    // Solvers take the formula before the proof.
    const bool ends_in_proof = line.ends_with(" {proof}");
    line.insert(ends_in_proof ? line.rfind(' ') : line.size(), " {}");
  }
  boost::replace_all(line, "{}", shell_word(formula));
  boost::replace_all(line, "{out}", shell_word(result));
  boost::replace_all(line, "{proof}", shell_word(proof_path(formula)));

  SolverOutput output;
  std::string unreadable;
  const ProcessResult process = run_command(line, limits, [&](const ByteSource& source) {
    try {
      Scanner scanner("its output", source);
      if (writes_file) {
        scanner.skip_to_end();
        scanner = Scanner::of_file(result);
      }
      output = read_solver_output(scanner);
      output.name = "the output of " + name;
    } catch (const Error& error) {
      unreadable = error.what();
    }
  });

  const bool exited = process.end == End::Exited;
  if (process.end == End::Stopped) return {process};
  if (process.end == End::TimedOut) return {process, model_alone(std::move(output))};
  if (process.end == End::Flooded) return {process, {}, name + " printed over 1 GiB; quieten it"};
  if (exited && (process.status == kNotExecutable || process.status == kNotFound)) {
    fail("cannot run {} ({}); install it, or correct the command", name, process.last_error);
  }
  const bool ended_well = exited && process.status <= 30 && process.status % 10 == 0;
  if (ended_well && unreadable.empty()) return {process, std::move(output)};
  if (exited &&
      (process.status == kEndedByTimeout || (unreadable.empty() && gave_up(process, output))))
    return {process, model_alone(std::move(output))};
  const std::string& message =
      process.last_error.empty() && !ended_well ? process.last_output : process.last_error;
  return {process,
          {},
          fmt::format("{} ended with {} {}{}{}", name, exited ? "exit code" : "signal",
                      process.status, ended_well ? "; " + unreadable : "",
                      message.empty() ? "" : " (" + message + ")")};
}

}  // namespace bnn
