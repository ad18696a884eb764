#include "tools/bnnsolve/external_solver.hpp"

#include <future>

#include "formats/formula/write_formula.hpp"
#include "formats/solver_output/solver_output.hpp"
#include "formats/stream/temporary.hpp"
#include "lib/base/error.hpp"
#include "tools/common/process.hpp"

namespace bnn {
namespace {

using search::Finding;

std::optional<FormulaInfo> write_unless_stopped(const Circuit& circuit, Encoding encoding,
                                                const std::filesystem::path& path,
                                                const search::Stop& stop) {
  struct Stopped {};
  FormulaOptions options{.encoding = encoding};
  options.on_progress = [&](double) {
    if (stop()) throw Stopped();
  };
  try {
    OutputFile file(path);
    const FormulaInfo info = write_formula(circuit, options, file);
    file.commit();
    return info;
  } catch (const Stopped&) {
    return std::nullopt;
  }
}

ProcessResult run_until_stopped(const std::string& command, const search::Stop& stop) {
  std::atomic<bool> stopped = false;
  auto result =
      std::async(std::launch::async, [&] { return run_command(command, {.stop = &stopped}); });
  while (result.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) {
    stopped = stop();
  }
  return result.get();
}

// Solvers have no common exit code for giving up: clasp's is 1, CryptoMiniSat's 15.
bool gave_up(const ProcessResult& result) try {
  constexpr int kEndedByTimeout = 124;  // timeout(1), whose solver may print nothing
  constexpr int kClaspError = 65;       // it prints "s UNKNOWN" even then
  if (result.end != ProcessResult::End::Exited || result.status == kClaspError) return false;
  if (result.status == kEndedByTimeout) return true;
  Scanner scanner = Scanner::of_bytes("", result.output);
  const SolverOutput output = read_solver_output(scanner);
  return output.claim == Claim::Unknown && !output.model;
} catch (const Error&) {
  return false;
}

}  // namespace

Finding run_external_solver(const std::string& command, const Circuit& circuit, Encoding encoding,
                            const search::Stop& stop) {
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "query.cnf";
  const std::optional<FormulaInfo> formula = write_unless_stopped(circuit, encoding, path, stop);
  if (!formula) return {};
  const ProcessResult result = run_until_stopped(command_on_file(command, path), stop);
  if (result.end == ProcessResult::End::Stopped) return {};

  const std::string name = "the solver " + quote(command);
  const bool exited = result.end == ProcessResult::End::Exited;
  const bool ended_well = exited && result.status <= 30 && result.status % 10 == 0;
  if (!ended_well && !gave_up(result)) {
    fail("{} ended with {} {}{}", name, exited ? "exit code" : "signal", result.status,
         result.last_error.empty() ? "" : ": " + quote(result.last_error));
  }
  Scanner scanner = Scanner::of_bytes("the output of " + name, result.output);
  const SolverOutput output = ended_well ? read_solver_output(scanner) : SolverOutput();
  Finding finding{.kind = Finding::Kind::Refuted, .source = name, .evidence = Evidence::Claim};
  if (output.model) {
    finding.kind = Finding::Kind::Found;
    finding.assignment = assignment_of(output, formula->variables);
  } else if (output.claim == Claim::Unknown) {
    finding.kind = Finding::Kind::GaveUp;
    finding.note = "the solver did not decide";
  } else if (output.claim != Claim::Unsatisfiable) {
    fail("{} says satisfiable but prints no model; make it write one to standard output", name);
  }
  return finding;
}

}  // namespace bnn
