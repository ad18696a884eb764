// Runs the commands that the manual says run in examples/, so that they stay true.
#include <gtest/gtest.h>

#include <fstream>

#include "tests/support/environment.hpp"

namespace bnn::test {
namespace {

std::vector<std::string> shell_lines(const std::string& page) {
  std::ifstream text(source_folder() / page);
  std::vector<std::string> lines;
  bool inside = false;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("```")) {
      inside = line == "```sh";
    } else if (inside && !line.starts_with("make ")) {
      lines.push_back(line);
    }
  }
  return lines;
}

class Manual : public testing::TestWithParam<const char*> {};

TEST_P(Manual, CommandsWork) {
  const Scratch scratch;
  ASSERT_EQ(scratch.run("cp \"$SOURCE\"/examples/*.* .").status, 0);
  const std::vector<std::string> lines = shell_lines(GetParam());
  ASSERT_FALSE(lines.empty());
  for (const std::string& line : lines) {
    const std::string program = line.substr(0, line.find(' '));
    const bool is_ours = program.starts_with("bnn") || program.starts_with("cnf2");
    if (!is_ours && !can_run(program)) continue;
    const Outcome outcome = scratch.run(line);
    const bool has_exit_0 = line.find("--expect") != std::string::npos || line.ends_with(".csv");
    const bool gives_verdict =
        (program == "bnnsolve" && !has_exit_0) || line.find("cnf2witness") != std::string::npos;
    const bool is_verdict = outcome.status == 10 || outcome.status == 20 || outcome.status == 30;
    EXPECT_TRUE(gives_verdict ? is_verdict : outcome.status == 0) << line << "\n" << outcome.err;
  }
}

TEST(Examples, TheSparseNetworkIsTheRobustOne) {
  const Scratch scratch;
  const auto robust_images = [&](const std::string& model) {
    const std::string solve = "bnnsolve " + model + " --image images.npy --epsilon 16";
    return scratch.run("cd \"$SOURCE\"/examples; " + solve + " | grep -c ,unsat,").out;
  };
  EXPECT_EQ(robust_images("sparse.onnx"), "6\n");
  EXPECT_EQ(robust_images("fashion.onnx"), "0\n");
}

INSTANTIATE_TEST_SUITE_P(Pages, Manual,
                         testing::Values("README.md", "docs/properties.md", "docs/data-sets.md",
                                         "docs/formats.md"));

}  // namespace
}  // namespace bnn::test
