#include "tools/bnnsolve/data_set_run.hpp"
#include "tools/bnnsolve/gates.hpp"
#include "tools/bnnsolve/solve_command.hpp"
#include "tools/common/certificates.hpp"
#include "tools/common/query_options.hpp"
#include "tools/common/solve_options.hpp"

int main(int argc, char** argv) {
  const bnn::Command command{
      .synopsis = "MODEL.onnx [SPEC.toml | SPEC.vnnlib] [options]",
      .summary =
          "Decides, minimizes or counts without another program, and replays each witness. Exits "
          "with 10 for a witness, 20 if none exists, 30 for an optimum, 0 if undecided and 1 on an "
          "error. Several images or radii give a row each, and exit code 0.",
      .least_positional = 1,
      .most_positional = 2,
      .groups = {bnn::query_options(), bnn::engine_options(), bnn::answer_options(),
                 bnn::data_set_options(), bnn::gate_options(), bnn::certificate_options()},
      .run = bnn::run_solve};
  return bnn::run_program(
      {"bnnsolve", "answer a query about a binarized neural network", {command}}, argc, argv);
}
