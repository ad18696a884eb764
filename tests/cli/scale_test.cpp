// A wrong scale is refused with advice that works, and a radius may be a fraction of the scale.
#include <random>

#include "tests/support/fixtures.hpp"
#include "tests/support/onnx_chain.hpp"

namespace bnn::test {
namespace {

class Scale : public WithFixtures {
 protected:
  static constexpr int kInputs = 16, kNeurons = 24;

  // Sums of raw inputs, with the statistics of inputs that are spread evenly over 0..top.
  void write_summing_network(const std::string& name, float top, bool batch_norm) const {
    std::minstd_rand random;
    std::vector<float> weights, means(kNeurons), bias;
    for (int i = 0; i < kNeurons * kInputs; ++i) {
      weights.push_back(random() % 2 == 0 ? 1 : -1);
      means[i / kInputs] += weights.back() * top / 2;
    }
    for (const float mean : means) bias.push_back(-mean * 1.1F);
    OnnxChain chain({1, kInputs});
    if (batch_norm) {
      // Centred, so that only the variance tells the scale.
      const auto all = [](float value) {
        return OnnxTensor{{kNeurons}, std::vector<float>(kNeurons, value)};
      };
      chain.dense(kNeurons, weights)
          .then("BatchNormalization", {all(1), all(0), all(0), all(kInputs * top * top / 12)});
    } else {
      chain.dense(kNeurons, weights, bias);
    }
    weights.resize(2 * kNeurons);
    scratch.write(name, chain.binarize().dense(2, weights).bytes());
  }

  // bnninfo judges the scale before it asks for the image.
  std::string judgement(const std::string& model_and_scaling) const {
    std::string fault = run("bnninfo --predict " + model_and_scaling).err;
    if (fault.find("--image is missing") != std::string::npos) return "accepted";
    const std::size_t advice = fault.find("give ");
    if (advice == std::string::npos) return fault;
    return fault.substr(advice, fault.find_first_of("(\n", advice) - advice);
  }

  void expect_divide_255(const std::string& model) const {
    EXPECT_EQ(judgement(model), "give --divide 255 ") << model;
    EXPECT_EQ(judgement(model + " --divide 255"), "accepted") << model;
    EXPECT_EQ(judgement(model + " --divide 1"), "accepted") << model;
  }

  void expect_no_divide(const std::string& model) const {
    EXPECT_THAT(judgement(model + " --divide 255"), testing::MatchesRegex("give --divide 1 ?"))
        << model;
    EXPECT_EQ(judgement(model), "accepted") << model;
  }
};

TEST_F(Scale, IsJudgedWhereTheFirstLayerSumsRawInputs) {
  write_summing_network("unit.onnx", 1, false);
  write_summing_network("centred.onnx", 1, true);
  write_summing_network("pixel.onnx", 255, false);
  write_summing_network("centred_pixel.onnx", 255, true);
  expect_divide_255("unit.onnx");
  expect_divide_255("centred.onnx");
  expect_no_divide("pixel.onnx");
  EXPECT_EQ(judgement("centred_pixel.onnx"), "accepted");
  EXPECT_EQ(judgement("pixel.onnx --divide 255 --mean 0.5 --std 0.5"),
            "give --divide 1 --mean 0 --std 1 ");
}

TEST_F(Scale, AConfirmedScaleIsStoredAndOpensAgain) {
  write_summing_network("pixel.onnx", 255, false);
  const std::string query = "bnnsolve pixel.onnx --image images.npy --index 0 --epsilon 1 ";
  expect_refusal(query + "--divide 255", "all of --range, --divide, --mean and --std");
  expect_status(20, query + "--divide 255 --range 0:255 --mean 0 --std 1 --archive a.tar");
  expect_status(0, "bnnproof check a.tar");
}

TEST_F(Scale, ARadiusMayBeAFractionOfDivide) {
  write_summing_network("unit.onnx", 1, false);
  const std::string query = "unit.onnx --image images.npy --index 0 --divide 255 ";
  const auto formula = [&](const std::string& options) {
    return expect_status(0, "bnn2cnf " + query + options);
  };
  scratch.write("spec.toml", "epsilon = \"8/255\"\n");
  EXPECT_EQ(formula("--epsilon 8/255"), formula("--epsilon 8"));
  EXPECT_EQ(formula("spec.toml"), formula("--epsilon 8"));
  EXPECT_EQ(formula("--norm 2 --epsilon 1/2"), formula("--norm 2 --epsilon 127.5"));
  const std::string excluding = "--epsilon 8 --exclude images.npy --exclude-distance ";
  EXPECT_EQ(formula(excluding + "2/255"), formula(excluding + "2"));
  EXPECT_EQ(expect_status(0, "bnnbench generate " + query + "--epsilon 1/255,8/255 -o a >&2; ls a"),
            expect_status(0, "bnnbench generate " + query + "--epsilon 1,8 -o b >&2; ls b"));

  expect_refusal("bnn2cnf " + query + "--epsilon 8/256", "give 7 or 8");
  expect_refusal("bnn2cnf " + query + "--epsilon 8/0", "such as 8/255");
  expect_refusal("bnn2cnf " + query + "--epsilon 8/255 --norm 0", "whole number");
  expect_refusal("bnn2cnf $Q --epsilon 8/255", "as 8");
}

class ScaleOnCorpus : public Scale {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(corpus_folder())) GTEST_SKIP() << "no corpus";
  }
};

TEST_F(ScaleOnCorpus, OnlyTheRightScaleIsAccepted) {
  for (const std::string model :
       {"raw/mlp_64_32.onnx.gz", "raw/binarynet.onnx.gz", "raw/int8_ends.onnx.gz",
        "sparse/ronval_mlp.onnx.gz", "qonnx/TFC_1W2A.onnx", "exports/dorefa_2bit.onnx.gz"}) {
    expect_divide_255("$CORPUS/" + model);
  }
  for (const std::string model :
       {"aaai18/mnist.onnx", "aaai18/mnist_rot.onnx", "raw/mlp_500_500.onnx.gz",
        "deployed/gtsrb_tidy.onnx.gz", "sparse/mlp_sparse.onnx.gz", "traffic_signs/onnx/3_48_*"}) {
    expect_no_divide("$CORPUS/" + model);
  }
  for (const std::string model : {"tabular/credit_sums.onnx", "traffic_signs/onnx/3_30_*",
                                  "deployed/unsw_w2a2.onnx.gz --range=-1:1"}) {
    EXPECT_EQ(judgement("$CORPUS/" + model), "accepted") << model;
  }
}

TEST_F(ScaleOnCorpus, TheAdviceLeadsToTheWitness) {
  const std::string paper =
      "bnnsolve $CORPUS/aaai18/mnist.onnx --image $CORPUS/aaai18/images/mnist_0_label7.png "
      "--epsilon 1 ";
  expect_refusal(paper + "--divide 255", "give --divide 1");
  expect_status(10, paper + "--divide 1");
  const std::string raw =
      "bnnsolve $CORPUS/raw/mlp_64_32.onnx.gz --image $CORPUS/fashion/images.npy "
      "--labels $CORPUS/fashion/labels.npy --index 6 --epsilon 1 ";
  expect_refusal(raw, "give --divide 255");
  expect_status(10, raw + "--divide 255");
}

}  // namespace
}  // namespace bnn::test
