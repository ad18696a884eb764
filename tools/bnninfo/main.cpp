#include "formats/spec/input_options.hpp"
#include "tools/bnninfo/info_command.hpp"

int main(int argc, char** argv) {
  const bnn::Command command{
      .synopsis = "MODEL.onnx [--image FILE --predict] [options]",
      .summary = "Prints the integer layers that the model imports as, and its knife edges.",
      .least_positional = 1,
      .most_positional = 1,
      .groups = {bnn::info_options(), bnn::input_options()},
      .run = [](const bnn::Arguments& arguments) {
        bnn::print_info(arguments);
        return bnn::ExitCode::Success;
      }};
  return bnn::run_program({"bnninfo", "show a binarized neural network as imported", {command}},
                          argc, argv);
}
