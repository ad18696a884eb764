#include "tools/common/compile_command.hpp"
#include "tools/common/progress.hpp"
#include "tools/common/query_options.hpp"

namespace bnn {
namespace {

ExitCode run_compile(const Arguments& arguments) {
  LoadedQuery loaded = load_queries(arguments).only();
  ProgressBar progress("writing the formula");
  const Control control = progress.follow();
  compile_as_asked(arguments, std::move(loaded), arguments.text("formula").value_or("-"));
  return ExitCode::Success;
}

}  // namespace
}  // namespace bnn

int main(int argc, char** argv) {
  const bnn::Command command{
      .synopsis = "MODEL.onnx [SPEC.toml | SPEC.vnnlib] [options]",
      .summary = "Writes a formula that is satisfiable exactly when the query has a witness.",
      .least_positional = 1,
      .most_positional = 2,
      .groups = {bnn::query_options(), bnn::formula_options()},
      .run = bnn::run_compile};
  return bnn::run_program(
      {"bnn2cnf", "compile a binarized neural network and a property to a formula", {command}},
      argc, argv);
}
