#include <gmock/gmock.h>

#include <numeric>

#include "tests/support/environment.hpp"
#include "tests/support/finn_examples.hpp"
#include "tests/support/refusal.hpp"

namespace bnn::test {
namespace {

using testing::HasSubstr;

TEST(Finn, EachOperatorGivesItsResultAsAGraphAndAsANetwork) {
  for (FinnExample& example : finn_examples()) {
    SCOPED_TRACE(example.chain.last);
    const Graph graph = example.chain.graph();
    if (example.input.empty()) {
      example.input.resize(graph.input_count);
      std::iota(example.input.begin(), example.input.end(), 1.0F);
    }
    const Inference inference = run(graph, example.input);
    EXPECT_EQ(inference.outputs, example.outputs);
    const auto [low, high] = std::ranges::minmax(example.input);
    const Interval range{std::min<InputValue>(std::lround(low), 0), std::lround(high)};
    const Model model = lower(graph, integer_domain(graph.input_count, range));
    EXPECT_EQ(evaluate_logits(model.network, {example.input.begin(), example.input.end()}),
              inference.logits);
  }
}

OnnxChain with_hardware(OnnxChain chain, const std::string& kind, OnnxAttributes attributes,
                        const std::vector<OnnxTensor>& constants = {}) {
  return chain.then(kind, constants, std::move(attributes), kHardwareDomain);
}

TEST(Finn, WhatTheHardwareCannotHoldIsRefused) {
  const auto unit = [](const OnnxChain& chain, OnnxAttributes attributes, float weight = 1) {
    attributes.insert(
        {{"MW", 1L}, {"MH", 1L}, {"inputDataType", "UINT8"}, {"weightDataType", "INT4"}});
    return refusal([&] {
      with_hardware(chain, "MVAU", attributes, {{{1, 1}, {weight}}, {{1, 1}, {9}}}).graph();
    });
  };
  const OnnxChain input({1, 1});
  EXPECT_EQ(unit(input, {}), "accepted");
  EXPECT_THAT(unit(input, {}, 8), HasSubstr("its weights, from 8 to 8, may not fit the type INT4"));
  EXPECT_THAT(unit(input, {{"accDataType", "INT4"}}), HasSubstr("its thresholds"));
  EXPECT_THAT(unit(OnnxChain(input).then("Sign"), {}), HasSubstr("its input, from -1 to 1"));
  EXPECT_THAT(unit(input, {{"inputDataType", "INT32"}}, 7),
              HasSubstr("can overflow its type INT32"));
  EXPECT_THAT(unit(input, {{"inputDataType", "FIXED<4,2>"}}),
              HasSubstr("'FIXED<4,2>' is not supported"));
  EXPECT_THAT(refusal([] {
                with_hardware(OnnxChain({1, 1, 1, 1}), "FMPadding_Batch",
                              {{"Padding", std::vector<std::int64_t>{0, 0, 1, 1}}})
                    .graph();
              }),
              HasSubstr("FINN 0.8 and 0.9"));
}

TEST(Finn, TheInputMustBeOfTheHardwaresType) {
  const auto misfit = [](const char* type, Interval range, float mean, float deviation) {
    InputDomain domain = integer_domain(1, range);
    domain.mean = {mean};
    domain.deviation = {deviation};
    return hardware_misfit(lower(
        with_hardware(OnnxChain({1, 1}), "StreamingFIFO", {{"dataType", type}}).graph(), domain));
  };
  EXPECT_EQ(misfit("UINT8", {0, 255}, 0, 1), "");
  EXPECT_EQ(misfit("BIPOLAR", {0, 1}, 0.5F, 0.5F), "");
  EXPECT_THAT(misfit("UINT8", {0, 255}, 0, 255), HasSubstr("takes UINT8"));
  EXPECT_THAT(misfit("INT8", {0, 255}, 0, 1), HasSubstr("-128 to 127"));
  EXPECT_THAT(misfit("BIPOLAR", {-1, 1}, 0, 1), HasSubstr("only -1 and 1"));
}

TEST(Finn, AParentReadsItsPartitionFromBesideIt) {
  const Scratch scratch;
  const OnnxChain parent =
      with_hardware(OnnxChain({1, 2}).with("Add", 1), "StreamingDataflowPartition",
                    {{"model", "/tmp/build/partitions/partition_0.onnx"}});
  const std::filesystem::path path =
      scratch.write("parent.onnx", OnnxChain(parent).with("Add", 5).bytes());
  const auto result = [&] { return run(read_onnx(path).graph, std::vector{1.0F, 2.0F}).outputs; };
  EXPECT_THAT(refusal(result), HasSubstr("'partition_0.onnx' is missing"));
  scratch.write("partition_0.onnx", OnnxChain({1, 2}).with("Mul", 10).bytes());
  EXPECT_THAT(result(), testing::ElementsAre(25, 35));
  scratch.write("partitions/partition_0.onnx", OnnxChain({1, 2}).with("Mul", 2).bytes());
  EXPECT_THAT(result(), testing::ElementsAre(9, 11));
  EXPECT_EQ(read_onnx(path).source.side_files.at(0).path, "partitions/partition_0.onnx");
  scratch.write("partitions/partition_0.onnx", parent.bytes());
  EXPECT_THAT(refusal(result), HasSubstr("call themselves"));
}

}  // namespace
}  // namespace bnn::test
