#include "tools/bnnsolve/external_solver.hpp"

#include "formats/formula/write_formula.hpp"
#include "formats/stream/temporary.hpp"
#include "lib/base/error.hpp"
#include "tools/common/outside_solver.hpp"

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

}  // namespace

Finding run_external_solver(const std::string& command, const Circuit& circuit, Encoding encoding,
                            const search::Stop& stop) {
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "query.cnf";
  const std::optional<FormulaInfo> formula = write_unless_stopped(circuit, encoding, path, stop);
  if (!formula) return {};
  const auto [process, output, failure] = run_outside_solver(command, path, {.stop = stop});
  if (process.end == ProcessResult::End::Stopped) return {};
  if (!failure.empty()) fail("{}", failure);

  const std::string name = "the solver " + quote(command);
  Finding finding{.kind = Finding::Kind::Refuted, .source = name, .evidence = Evidence::Claim};
  if (output.model) {
    finding.kind = Finding::Kind::Found;
    finding.assignment = assignment_of(output, formula->variables);
  } else if (output.claim == Claim::Unknown) {
    finding.kind = Finding::Kind::GaveUp;
    finding.note = "the solver did not decide";
  } else if (output.claim != Claim::Unsatisfiable) {
    fail("{} says satisfiable but prints no model; make it print one, or name its file {{out}}",
         name);
  }
  return finding;
}

}  // namespace bnn
