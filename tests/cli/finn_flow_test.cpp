// Stages of FINN's flow against each other, and graphs with several outputs.
#include <gmock/gmock.h>

#include "tests/support/finn_examples.hpp"
#include "tests/support/fixtures.hpp"

namespace bnn::test {
namespace {

using FinnFlow = WithFixtures;

TEST_F(FinnFlow, AnAccumulatorThatIsTooNarrowIsFoundAndNamed) {
  // The second neuron counts the bits, and fires from two on. Four of them overflow two bits.
  const OnnxTensor weights{{4, 2}, {1, 1, 0, 1, 0, 1, 0, 1}}, thresholds{{2, 1}, {1, 2}},
      last{{2, 2}, {0, 0, -1, 1}};
  scratch.write("streamlined.onnx",
                OnnxChain({1, 4})
                    .then("MatMul", {weights})
                    .then("MultiThreshold", {thresholds}, {}, "qonnx.custom_op.general")
                    .then("MatMul", {last})
                    .bytes());
  for (const std::string type : {"UINT2", "UINT3"}) {
    const OnnxAttributes unit{
        {"MW", 4L}, {"MH", 2L}, {"inputDataType", "BINARY"}, {"accDataType", type}};
    scratch.write(type + ".onnx", OnnxChain({1, 4})
                                      .then("MVAU", {weights, thresholds}, unit, kHardwareDomain)
                                      .then("MatMul", {last})
                                      .bytes());
  }
  const std::string compare = "bnnsolve streamlined.onnx --property equivalence --other ";
  expect_status(20, compare + "UINT3.onnx --range 0:1");
  EXPECT_THAT(
      expect_status(10, compare + "UINT2.onnx --range 0:1"),
      testing::HasSubstr(
          "differs:  first at neuron 1: level 1 in 'MatMul_0' (model), 0 in 'MVAU_0' (other)\n"));
  EXPECT_THAT(
      expect_status(10, compare + "UINT2.onnx --range 0:1 --json"),
      testing::HasSubstr(
          R"("first_difference":{"neuron":1,"nodes":["MatMul_0","MVAU_0"],"levels":[1,0]})"));
  expect_refusal(compare + "UINT3.onnx --range 0:2", "UINT3.onnx: the hardware takes BINARY");
}

TEST_F(FinnFlow, TheOutputIsChosenByNameOrNumberAndStaysChosen) {
  OnnxChain chain = OnnxChain({1, 1}).with("Sub", 0.5F).binarize().dense(1, {0}, {-1});
  chain.onnx.document().outputs.push_back({chain.last});
  chain.last = "Where_2";
  scratch.write("two.onnx", chain.dense(1, {1}).bytes());
  const std::string query =
      " two.onnx --range 0:1 --divide 1 --mean 0 --std 1 --property inversion --target 1";
  expect_status(20, "bnnsolve" + query);
  expect_status(10, "bnnsolve" + query +
                        " --output 1 --archive a.tar && exit 1; bnnproof check a.tar && exit 10");
  expect_status(10, "echo 'output = \"Gemm_4\"' > s.toml; bnnsolve" + query + " s.toml");
  expect_refusal("bnninfo two.onnx --output net.cnf",
                 "no output 'net.cnf'; choose among 'Gemm_3', 'Gemm_4'");
  const std::string both =
      "bnnsolve two.onnx --range 0:1 --divide 1 --mean 0 --std 1 --property equivalence --other "
      "two.onnx --output 1";
  expect_status(20, both);
  expect_status(
      10, both + " --other-output 0 --archive b.tar && exit 1; bnnproof check b.tar && exit 10");
}

TEST_F(FinnFlow, RealStagesFoldOrDiffer) {
  if (!std::filesystem::exists(corpus_folder())) GTEST_SKIP() << "no corpus";
  const auto compare = [&](int status, const std::string& first, const std::string& second) {
    return expect_status(status, "cd \"$CORPUS\"/deployed; bnnsolve " + first +
                                     ".onnx.gz --property equivalence --other " + second +
                                     ".onnx.gz");
  };
  compare(20, "tfc_streamlined", "tfc_hardware");
  compare(20, "tfc_streamlined", "tfc_specialized");
  compare(20, "gtsrb_streamlined", "gtsrb_hardware");
  // This stage has accumulators that overflow, and thresholds that were clipped to fit them.
  EXPECT_THAT(compare(10, "tfc_streamlined", "tfc_fifos"), testing::HasSubstr("in 'MVAU_hls_"));
}

}  // namespace
}  // namespace bnn::test
