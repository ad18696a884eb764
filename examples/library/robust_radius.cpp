// Prints how far the nearest adversarial image is: robust_radius MODEL.onnx IMAGE.png
#include <cstdio>
#include <stdexcept>

#include "formats/spec/load_query.hpp"
#include "lib/search/solve.hpp"

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: robust_radius MODEL.onnx IMAGE.png");
  const bnn::Description description{.image = bnn::Source{argv[2]}, .minimize = true};
  const bnn::Control limit({.seconds = 10});
  const bnn::Answer answer = bnn::solve(bnn::load_query({argv[1]}, description).query);
  if (!answer.witness) throw std::runtime_error("no witness was found");
  std::printf("%s %lld grey levels\n",
              answer.verdict == bnn::Verdict::Optimum ? "exactly" : "at most",
              static_cast<long long>(answer.replay.cost.value_or(0)));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
