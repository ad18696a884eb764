#include <array>

#include "formats/onnx/formula_network.hpp"
#include "formats/stream/output.hpp"
#include "lib/base/error.hpp"
#include "tools/common/program.hpp"

namespace {

bnn::ExitCode reduce(const bnn::Arguments& arguments) {
  if (!arguments.has("output")) bnn::fail("-o is missing; name the ONNX file to write");
  const std::array<std::filesystem::path, 1> input{arguments.positional[0]};
  const std::array<std::filesystem::path, 1> output{*arguments.text("output")};
  bnn::refuse_overwriting(output, input);
  bnn::Scanner formula = bnn::Scanner::of_file(input[0]);
  bnn::write_file(output[0], bnn::formula_network(formula));
  return bnn::ExitCode::Success;
}

}  // namespace

int main(int argc, char** argv) {
  const bnn::Command command{
      .synopsis = "FORMULA.cnf -o MODEL.onnx",
      .summary =
          "Writes a network with one input bit for each variable. Its output is positive (class 1) "
          "exactly on the formula's models; query it with --range 0:1.",
      .least_positional = 1,
      .most_positional = 1,
      .groups = {{"Output",
                  {{"output,o", "FILE", "the ONNX file to write; - is standard output"}}}},
      .run = reduce};
  return bnn::run_program(
      {"cnf2bnn", "turn a DIMACS formula into a binarized neural network", {command}}, argc, argv);
}
