#include <gmock/gmock.h>

#include "tests/support/fixtures.hpp"
#include "tests/support/onnx_chain.hpp"
#include "tests/support/random_network.hpp"

namespace bnn::test {
namespace {

using Bnninfo = WithFixtures;

TEST_F(Bnninfo, ShowsLayersAndKnifeEdges) {
  scratch.write("edge.onnx", OnnxChain({1, 4})
                                 .with("Sub", 99)
                                 .binarize()
                                 .dense(1, {0.1F, -0.1F, 0.1F, 0.1F})
                                 .binarize()
                                 .dense(1, {1})
                                 .bytes());
  const std::string text = expect_status(0, "gzip edge.onnx && bnninfo edge.onnx.gz");
  EXPECT_THAT(text, testing::ContainsRegex("1 +sum +1 +4 +-1..1 +1 +-1..1 +0 +Gemm_3"));
  EXPECT_THAT(text, testing::HasSubstr("layer 1 (Gemm_3), neuron 0, at sum 0\n"));
  EXPECT_THAT(expect_status(0, "bnninfo edge.onnx.gz --json"),
              testing::HasSubstr(R"("knife_edges":[{"layer":1,"neurons":[0],"sums":[0,0]}])"));
  EXPECT_THAT(expect_status(0, "bnninfo edge.onnx.gz --knife-edge none"),
              testing::HasSubstr("(none): none"));
}

TEST_F(Bnninfo, PointsOutAFloatLayerOnlyBetweenOthers) {
  const std::vector<float> real{0.31415F, -0.27182F, 0.14142F, 0.57721F};
  const OnnxChain first = OnnxChain({1, 2}).dense(2, real, {1, 2}).binarize();
  scratch.write("ends.onnx", OnnxChain(first).dense(2, real).bytes());
  scratch.write("middle.onnx", OnnxChain(first).dense(2, real).binarize().dense(2, real).bytes());
  EXPECT_THAT(expect_status(0, "bnninfo ends.onnx"),
              testing::AllOf(testing::ContainsRegex("scores +2 +2 +real"),
                             testing::Not(testing::HasSubstr("Sign"))));
  EXPECT_THAT(expect_status(0, "bnninfo middle.onnx"),
              testing::HasSubstr("note: 'Gemm_3' is a hidden layer with real-valued"));
}

TEST_F(Bnninfo, Predicts) {
  EXPECT_EQ(expect_status(0, "bnninfo $Q --predict"), "0,2\n");
  EXPECT_THAT(expect_status(0, "bnninfo $Q --predict --json"),
              testing::StartsWith(R"({"index":0,"class":2,"logits":[)"));
  expect_refusal("bnninfo $Q", "only read with --predict");
  expect_refusal("bnninfo dense.onnx --predict", "--image is missing");
  expect_refusal("bnninfo images.npy", "images.npy: not an ONNX model");
}

TEST_F(Bnninfo, AgreesWithOnnxRuntimeOnRandomNetworks) {
  if (!can_run("oracle-python")) return;
  for (int seed = 0; seed < 120; ++seed) {
    scratch.write("random/" + std::to_string(seed) + ".onnx",
                  random_onnx(seed, {3, 3, {0, 7}, 1 + seed % 4, seed % 3 == 0, false, false}));
  }
  expect_status(
      0, "oracle-python \"$SOURCE\"/tests/compare_onnxruntime.py random/* --range 0:7 --points 50");
}

TEST_F(Bnninfo, LoadsTruncChannelsLastAndTwoHeads) {
  for (const std::string model :
       {"trunc.onnx --range 0:3", "channels_last.onnx --range -1:1", "two_heads.onnx --range 0:1",
        "two_heads.onnx --range 0:1 --output 1"})
    EXPECT_THAT(expect_status(0, "bnninfo faults/" + model), testing::HasSubstr("scores"));
}

class BnninfoOnCorpus : public WithFixtures {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(corpus_folder())) GTEST_SKIP() << "no corpus";
  }
};

TEST_F(BnninfoOnCorpus, PredictsTheMnistTestSetAsTheReferenceDoes) {
  const std::vector<std::pair<std::string, int>> columns = {
      {"aaai18/mnist.onnx", 3},
      {"qonnx/TFC_1W1A.onnx --divide 255", 4},
      {"qonnx/finn_tfc_tidy.onnx --divide 255", 4},
      {"qonnx/finn_tfc_topk.onnx", 4},
      {"qonnx/finn_tfc_streamlined.onnx", 4},
      {"qonnx/finn_tfc_xnor.onnx", 4},
      {"qonnx/TFC_1W2A.onnx --divide 255", 5}};
  for (const auto& [model, column] : columns) {
    expect_status(0, "cd \"$CORPUS\"; bnninfo " + model +
                         " --predict --image mnist/t10k-images-idx3-ubyte.gz | cmp - <(tail -n +2 "
                         "mnist/predictions.csv | tr -d '\\r' | cut -d, -f1," +
                         std::to_string(column) + ")");
  }
}

TEST_F(BnninfoOnCorpus, LoadsEveryBinarizedModelAndNoOther) {
  expect_status(
      0,
      "for model in \"$CORPUS\"/{{aaai18,npaq,qonnx,traffic_signs/onnx}/*.onnx,not_binary/finn*,"
      "deployed/*.gz,exports/{[a-m]*.gz,*/*.onnx}}; do bnninfo \"$model\" >/dev/null || exit; "
      "done");
  expect_refusal("bnninfo \"$CORPUS\"/exports/reactnet.onnx.gz", "through PRelu");
  expect_refusal("bnninfo \"$CORPUS\"/exports/xnor_activation_scale.onnx.gz", "XNOR-Net");
  expect_refusal("bnninfo \"$CORPUS\"/not_binary/relu_traffic_signs.onnx",
                 "conv2d_28/BiasAdd' (Conv)");
}

// By the textbook's batch norm formula this pixel would give -1.
TEST_F(BnninfoOnCorpus, ReadsABatchNormAsOnnxRuntimeDoes) {
  const Graph graph = read_onnx(corpus_folder() / "aaai18/mnist_back_image.onnx").graph;
  const Model model = lower(graph, integer_domain(graph.input_count, {0, 255}));
  EXPECT_EQ(evaluate_units(model.network, Point(graph.input_count, 202))[graph.input_count + 212],
            1);
  EXPECT_THAT(expect_status(0, "bnninfo \"$CORPUS\"/aaai18/mnist_back_image.onnx --knife-edge all"),
              testing::HasSubstr("input 212, at value 202"));
}

}  // namespace
}  // namespace bnn::test
