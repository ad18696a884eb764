#include "tools/common/external_solver.hpp"

#include "formats/formula/write_formula.hpp"
#include "formats/stream/temporary.hpp"
#include "lib/base/error.hpp"
#include "tools/common/outside_solver.hpp"

namespace bnn {
using search::Finding;

Finding run_external_solver(const std::string& command, const Circuit& circuit, Encoding encoding) {
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "query.cnf";
  OutputFile file(path);
  const FormulaInfo formula = write_formula(circuit, {.encoding = encoding}, file);
  file.commit();
  const auto [process, output, failure] = run_outside_solver(command, path, {});
  if (process.end == ProcessResult::End::Stopped) return {};
  if (!failure.empty()) fail("{}", failure);

  const std::string name = "the solver " + quote(command);
  Finding finding{.kind = Finding::Kind::Refuted, .source = name, .evidence = Evidence::Claim};
  if (output.model) {
    finding.kind = Finding::Kind::Found;
    finding.assignment = assignment_of(output, formula.variables);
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
