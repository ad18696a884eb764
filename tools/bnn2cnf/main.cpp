#include "formats/spec/load_query.hpp"
#include "tools/common/compile_command.hpp"

int main(int argc, char** argv) {
  const bnn::Command command{
      .synopsis = "MODEL.onnx [SPEC.toml | SPEC.vnnlib] [options]",
      .summary = "Writes a formula that is satisfiable exactly when the query has a witness.",
      .least_positional = 1,
      .most_positional = 2,
      .groups = {bnn::query_options(), bnn::formula_options()},
      .run = [](const bnn::Arguments& arguments) {
        bnn::compile_to_files(arguments);
        return bnn::ExitCode::Success;
      }};
  return bnn::run_program(
      {"bnn2cnf", "compile a binarized neural network and a property to a formula", {command}},
      argc, argv);
}
