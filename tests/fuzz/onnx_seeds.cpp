// Writes random networks into a folder, as seeds for onnx_fuzz.
#include "formats/stream/output.hpp"
#include "tests/support/random_network.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  for (int seed = 0; seed < 200; ++seed) {
    const bnn::test::NetworkRecipe recipe{.width = 2 + seed % 2,
                                          .logits = 1 + seed % 3,
                                          .raw_inputs = seed % 4 == 0,
                                          .inexact_sums = seed % 5 == 0};
    bnn::write_file(std::filesystem::path(argv[1]) / (std::to_string(seed) + ".onnx"),
                    bnn::test::random_onnx(seed, recipe));
  }
}
