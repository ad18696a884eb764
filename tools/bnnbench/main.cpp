#include "tools/bnnbench/commands.hpp"

int main(int argc, char** argv) {
  return bnn::run_program(
      {"bnnbench",
       "make benchmark families from binarized neural networks, run solvers on them, and report",
       {bnn::generate_command(), bnn::submission_command(), bnn::network_command(),
        bnn::ladder_command(), bnn::run_solvers_command(), bnn::report_command(),
        bnn::merge_command(), bnn::cubes_command(), bnn::paper_command()}},
      argc, argv);
}
