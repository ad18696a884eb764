// Writes random networks and the examples of FINN's operators into a folder, as seeds for
// onnx_fuzz.
#include "formats/stream/output.hpp"
#include "tests/support/finn_examples.hpp"
#include "tests/support/random_network.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  int count = 0;
  const auto write = [&](const std::string& bytes) {
    bnn::write_file(std::filesystem::path(argv[1]) / (std::to_string(count++) + ".onnx"), bytes);
  };
  for (int seed = 0; seed < 200; ++seed) {
    write(bnn::test::random_onnx(seed, {.width = 2 + seed % 2,
                                        .logits = 1 + seed % 3,
                                        .raw_inputs = seed % 4 == 0,
                                        .inexact_sums = seed % 5 == 0,
                                        .float_parts = seed >= 120}));
  }
  for (bnn::test::FinnExample& example : bnn::test::finn_examples()) {
    write(example.chain.bytes());
    // The same as the body of a local function.
    bnn::OnnxDocument& document = example.chain.onnx.document();
    bnn::OnnxNode call{.kind = "Body",
                       .domain = "local",
                       .inputs = {bnn::OnnxBuilder::kInput},
                       .outputs = {example.chain.last}};
    for (const auto& [name, tensor] : document.initializers) call.inputs.push_back(name);
    bnn::OnnxDocument body{.outputs = {{example.chain.last}},
                           .nodes = std::exchange(document.nodes, {call})};
    for (const std::string& name : call.inputs) body.inputs.push_back({name});
    document.functions.push_back({call, body});
    write(example.chain.bytes());
  }
}
