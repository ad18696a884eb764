#pragma once

#include <gmock/gmock.h>

#include <algorithm>

#include "tests/support/environment.hpp"

namespace bnn::test {

// A folder with the files of tests/fixtures/, where $Q is the dense network and its first image.
class WithFixtures : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(scratch.run("cp -r \"$SOURCE\"/tests/fixtures/* .").status, 0);
  }

  Outcome run(const std::string& command) const {
    return scratch.run("Q='dense.onnx --image images.npy --index 0'\n" + command);
  }

  // Gives the standard output.
  std::string expect_status(int status, const std::string& command) const {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, status) << command << "\n" << outcome.out << outcome.err;
    return outcome.out;
  }

  void expect_refusal(const std::string& command, const std::string& message) const {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 1) << command;
    EXPECT_THAT(outcome.err, testing::HasSubstr(message)) << command;
    EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 1) << outcome.err;
  }

  Scratch scratch;
};

}  // namespace bnn::test
