#include <gmock/gmock.h>

#include "lib/graph/scalar.hpp"
#include "lib/network/readings.hpp"
#include "lib/network/summary.hpp"
#include "tests/support/every_point.hpp"
#include "tests/support/onnx_chain.hpp"
#include "tests/support/refusal.hpp"

namespace bnn::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Sizes = std::vector<std::int64_t>;

OnnxChain signs_of_bits(Shape shape) {
  return OnnxChain(std::move(shape)).with("Sub", 0.5F).binarize();
}

Model on_range(const OnnxChain& chain, Interval range = {0, 1},
               KnifeEdges edges = KnifeEdges::Sums) {
  const Graph graph = chain.graph();
  return lower(graph, integer_domain(graph.input_count, range), edges);
}

// Lowers, and holds the result to the float graph on every input.
Model checked(Model model) {
  for (const Point& point : every_point(model.domain)) {
    EXPECT_EQ(evaluate_logits(model.network, point),
              run(model.graph, model.domain.to_floats(point)).logits);
  }
  return model;
}

std::string refusal_of(const OnnxChain& chain, Interval range = {0, 1}) {
  return refusal([&] { on_range(chain, range); });
}

const std::vector<Step>& last_steps(const Model& model) {
  return model.network.layers.back().activations.at(0).steps;
}

std::vector<float> first_logits(const Model& model) {
  std::vector<float> logits;
  for (const Point& point : every_point(model.domain)) {
    logits.push_back(evaluate_logits(model.network, point)[0]);
  }
  return logits;
}

TEST(Lowering, ThePapersHiddenNeuronIsOffOnlyForMinusPlus) {
  const Model model = checked(on_range(signs_of_bits({1, 2})
                                           .dense(1, {1, -1}, {-0.5F})
                                           .batch_norm(0.12F, 0.1F, -0.1F, 4)
                                           .binarize()
                                           .dense(1, {1})));
  EXPECT_THAT(first_logits(model), ElementsAre(1, -1, 1, 1));
  // The paper's bound is -1; the first sum that reaches it is 0.
  ASSERT_EQ(last_steps(model).size(), 1);
  EXPECT_EQ(last_steps(model)[0].from, 0);
  EXPECT_EQ(last_steps(model)[0].rise, 2);
}

TEST(Lowering, ThePapersFirstClassWinsOnlyForPlusMinus) {
  const Model model =
      checked(on_range(signs_of_bits({1, 2}).dense(2, {1, -1, -1, 1}, {-0.5F, 0.2F})));
  for (const Point& point : every_point(model.domain)) {
    EXPECT_EQ(top_class(evaluate_logits(model.network, point), Head::Logits).value,
              (point == Point{1, 0} ? 0 : 1));
  }
}

TEST(Lowering, ABareSignHasThreeLevelsOnlyWhereItCanSeeZero) {
  EXPECT_THAT(
      first_logits(on_range(signs_of_bits({1, 2}).dense(1, {1, 1}).then("Sign").dense(1, {1}))),
      ElementsAre(-1, 0, 0, 1));
  const Model odd =
      checked(on_range(signs_of_bits({1, 3}).dense(1, {1, 1, 1}).then("Sign").dense(1, {1})));
  EXPECT_EQ(last_steps(odd).size(), 1);
}

TEST(Lowering, AThresholdOnAReachableSumAndOneFloatToEitherSide) {
  const auto first_firing_sum = [](float threshold) {
    const Model model = checked(on_range(signs_of_bits({1, 4})
                                             .dense(1, {1, 1, 1, 1})
                                             .batch_norm(1.3F, 0, threshold, 1)
                                             .binarize()
                                             .dense(1, {1})));
    EXPECT_FALSE(last_steps(model).at(0).is_knife_edge());
    return last_steps(model)[0].from;
  };
  EXPECT_EQ(first_firing_sum(std::nextafter(2.0F, 0.0F)), 2);
  EXPECT_EQ(first_firing_sum(2), 2);
  EXPECT_EQ(first_firing_sum(std::nextafter(2.0F, 3.0F)), 4);
}

TEST(Lowering, APoolBeforeABatchNormIsOrOrAndOrConstant) {
  const auto pooled = [](float scale) {
    return checked(on_range(signs_of_bits({1, 1, 1, 2})
                                .then("Conv", {{{1, 1, 1, 1}, {1}}})
                                .then("MaxPool", {}, {{"kernel_shape", Sizes{1, 2}}})
                                .batch_norm(scale, -0.1F, 0, 1)
                                .binarize()
                                .then("Flatten")
                                .dense(1, {1})));
  };
  EXPECT_THAT(first_logits(pooled(1)), ElementsAre(-1, 1, 1, 1));
  EXPECT_THAT(first_logits(pooled(-1)), ElementsAre(1, -1, -1, -1));
  EXPECT_EQ(pooled(-1).network.layers.back().kind, Layer::Kind::Minimum);
  EXPECT_THAT(first_logits(pooled(0)), ElementsAre(-1, -1, -1, -1));
}

TEST(Lowering, AFoldedScaleIsFactoredOutAndItsCancellationIsAKnifeEdge) {
  const auto folded = [](float bias) {
    return signs_of_bits({1, 1, 1, 6})
        .then("Conv", {{{1, 1, 1, 6}, {0.37F, -0.37F, 0.37F, 0.37F, -0.37F, 0.37F}}, {{1}, {bias}}})
        .then("Sign")
        .then("Flatten")
        .dense(1, {1});
  };
  const Model clear = checked(on_range(folded(0.2F)));
  EXPECT_THAT(clear.network.layers.back().weights->digits->values, ElementsAre(1, -1, 1, 1, -1, 1));
  EXPECT_TRUE(list_knife_edges(clear.network).empty());

  const std::vector<KnifeEdge> edges = list_knife_edges(checked(on_range(folded(0))).network);
  ASSERT_EQ(edges.size(), 1);
  EXPECT_EQ(edges[0].sums, (Interval{0, 0}));
  EXPECT_TRUE(list_knife_edges(on_range(folded(0), {0, 1}, KnifeEdges::None).network).empty());
  // The interpreter never gives 0 here, but a runtime's rounding can.
  EXPECT_EQ(last_steps(checked(on_range(folded(1e-8F)))).size(), 2);
}

TEST(Lowering, RoundingAfterAnExactSumIsAKnifeEdgeOnlyUnderAll) {
  const auto edges = [](const OnnxChain& chain, KnifeEdges which) {
    return list_knife_edges(checked(on_range(chain, {0, 1}, which)).network).size();
  };
  const OnnxChain sum = signs_of_bits({1, 3}).dense(1, {1, 1, 1});
  const OnnxChain normalized = OnnxChain(sum).batch_norm(0.7F, 0, 1, 2).binarize().dense(1, {1});
  EXPECT_EQ(edges(normalized, KnifeEdges::Sums), 0);
  EXPECT_EQ(edges(normalized, KnifeEdges::All), 1);
  EXPECT_EQ(edges(OnnxChain(sum).with("Sub", 1).binarize().dense(1, {1}), KnifeEdges::All), 0);
  const OnnxChain biased =
      signs_of_bits({1, 2}).dense(1, {1, 1}, {1e-9F}).then("Sign").dense(1, {1});
  EXPECT_EQ(edges(biased, KnifeEdges::Sums), 0);
  EXPECT_EQ(edges(biased, KnifeEdges::All), 1);
}

TEST(Lowering, ABatchNormAfterAStepMayHaveEitherFormula) {
  const float gain = 0.7F, mean = 1000.3F, variance = 2.1F;
  const float scale = gain / std::sqrt(variance + 1e-5F), shift = mean * scale + 0.123F;
  const Model model =
      on_range(signs_of_bits({1, 1}).batch_norm(gain, shift, mean, variance).dense(1, {1}), {0, 1},
               KnifeEdges::All);
  for (const InputValue bit : {0, 1}) {
    const float textbook =
        (static_cast<float>(2 * bit - 1) - mean) / std::sqrt(variance + 1e-5F) * gain + shift;
    EXPECT_GT(
        std::fabs(textbook - run(model.graph, std::vector{static_cast<float>(bit)}).logits[0]),
        1e-6);
    EXPECT_TRUE(PointReadings(model.network, {bit}).logits()[0].contains(textbook));
  }
}

TEST(Lowering, AnInputHasAKnifeEdgeOnlyWhereRuntimesHaveAChoice) {
  const auto has_edge = [](OnnxChain chain) {
    const InputDomain floats{.kind = InputDomain::Kind::Floats, .ranges = {{0, float_ordinal(3)}}};
    return !list_knife_edges(lower(chain.then("Round").dense(1, {1}).graph(), floats).network)
                .empty();
  };
  const OnnxChain input({1, 1});
  EXPECT_FALSE(has_edge(OnnxChain(input).with("Add", 0.3F)));
  EXPECT_FALSE(has_edge(OnnxChain(input).with("Sub", 0.3F).with("Div", 2).with("Mul", 0.7F)));
  EXPECT_TRUE(has_edge(OnnxChain(input).with("Mul", 0.7F).with("Add", 0.3F)));
  EXPECT_TRUE(has_edge(OnnxChain(input).with("Div", 0.7F)));
}

TEST(Lowering, ALevelMayBeRoundedAsAnyRuntimeDoes) {
  const auto logit_at = [](OnnxChain chain, InputValue value) {
    const Model model = on_range(chain.dense(1, {1}), {0, value}, KnifeEdges::All);
    return PointReadings(model.network, {value}).logits()[0];
  };
  const OnnxChain input({1, 1});
  ASSERT_LT(41 * (1 / 41.0F), 1);
  EXPECT_EQ(logit_at(OnnxChain(input).with("Div", 41).then("Floor"), 41), (Range{0, 1}));
  EXPECT_TRUE(
      logit_at(OnnxChain(input).then("Sign").with("Mul", 10).with("Mul", 0.1F).with("Sub", 1), 1)
          .contains(std::fma(10.0F, 0.1F, -1.0F)));
  EXPECT_TRUE(logit_at(OnnxChain(input).dense(1, {100}).then("Tanh"), 1).contains(1 - 0x1p-22F));
}

TEST(Lowering, APaddedCellAddsNothingWhateverTheLevels) {
  for (const float offset : {0.0F, 0.25F}) {
    const Model model = checked(
        on_range(signs_of_bits({1, 1, 1, 2})
                     .with("Add", offset)
                     .then("Conv", {{{1, 1, 1, 2}, {1, 1}}}, {{"pads", Sizes{0, 1, 0, 1}}})));
    EXPECT_THAT(evaluate_logits(model.network, {0, 1}),
                ElementsAre(offset - 1, 2 * offset, offset + 1));
  }
}

TEST(Lowering, TiesGoToTheFirstClassUnlessArgMaxSaysTheLast) {
  const OnnxChain tied = signs_of_bits({1, 1}).dense(3, {1, -1, 1});
  const std::vector<float> input{1};
  EXPECT_THAT(run(OnnxChain(tied).then("ArgMax", {}, {{"axis", 1L}}).graph(), input).outputs,
              ElementsAre(0));
  const Graph last =
      OnnxChain(tied).then("ArgMax", {}, {{"axis", 1L}, {"select_last_index", 1L}}).graph();
  EXPECT_THAT(run(last, input).outputs, ElementsAre(2));
  EXPECT_EQ(top_class(std::vector<float>{0}, Head::Logits).value, 0);
}

TEST(Lowering, QuantizedWeightsKeepTheirSmallIntegers) {
  const auto integers = [](const std::vector<float>& weights) {
    return on_range(signs_of_bits({1, std::ssize(weights)}).dense(1, weights))
        .network.head.weights->digits->values;
  };
  EXPECT_THAT(integers({3, -7}), ElementsAre(3, -7));
  EXPECT_THAT(integers({0.37F, -3 * 0.37F, 0, 2 * 0.37F}), ElementsAre(1, -3, 0, 2));
  EXPECT_THAT(integers({1001, -3}), ElementsAre(1001, -3));

  OnnxChain dequantized = signs_of_bits({1, 2});
  OnnxBuilder& onnx = dequantized.onnx;
  const std::string weights = onnx.node(
      "DequantizeLinear", {onnx.constant({2, 1}, {3, -7}, OnnxType::Int8), onnx.scalar(0.1F)});
  dequantized.last = onnx.node("MatMul", {dequantized.last, weights});
  EXPECT_THAT(on_range(dequantized).network.head.weights->digits->values, ElementsAre(3, -7));
}

TEST(Lowering, RealWeightsMissNoMoreThanFloat32Can) {
  // The first input is a thousand times as large as the others, and has a weight to match.
  const std::vector<float> weights{0.000731415F, -0.27182F, 0.14142F, 0.57721F};
  const Graph graph = OnnxChain({1, 4}).dense(1, weights).graph();
  InputDomain domain = integer_domain(4, {0, 1});
  domain.ranges[0].high = 1000;
  const Model model = lower(graph, domain);
  EXPECT_TRUE(model.network.head.has_real_weights);
  for (const Point& point : every_point(domain)) {
    const Range logit = PointReadings(model.network, point).logits()[0];
    ASSERT_TRUE(logit.contains(run(graph, domain.to_floats(point)).logits[0]));
    ASSERT_LT(logit.high - logit.low, 5e-6);
  }
}

TEST(Lowering, LongScoresAreLinesThatStayExactWhereFloat32Is) {
  const Model model = checked(on_range(OnnxChain({1, 2}).dense(2, {100, -3, 0.5F, 77}, {0.25F, -9}),
                                       {0, 40}, KnifeEdges::All));
  EXPECT_TRUE(model.network.scores[0].line);
  EXPECT_THAT(inexact_logits(model.network), ElementsAre());
}

TEST(Lowering, IntegerShortcutsAndMeansOfFourAreExact) {
  OnnxChain chain = signs_of_bits({1, 1, 2, 3});
  const std::string shortcut = chain.last;
  chain.then("Conv", {{{1, 1, 1, 3}, {1, -1, 1}}}, {{"pads", Sizes{0, 1, 0, 1}}});
  chain.last = chain.onnx.node("Sub", {chain.last, shortcut});
  chain.then("AveragePool", {}, {{"kernel_shape", Sizes{2, 2}}}).then("Sign").then("Flatten");
  const Model model = checked(on_range(chain.dense(1, {1, 3}), {0, 1}, KnifeEdges::All));
  EXPECT_TRUE(list_knife_edges(model.network).empty());
  EXPECT_EQ(model.network.layers.size(), 2);
}

TEST(Lowering, AShortcutSharesItsNeuronsAndKeepsTheRowsOfItsConvolution) {
  OnnxChain chain = signs_of_bits({1, 1, 9, 9});
  const std::string shortcut = chain.last;
  chain.binarize()
      .then("Conv", {{{1, 1, 3, 3}, {1, -1, 1, 1, 1, -1, -1, 1, 1}}}, {{"pads", Sizes{1, 1, 1, 1}}})
      .batch_norm(0.7F, 0.1F, 0.3F, 2);
  chain.last = chain.onnx.node("Add", {chain.last, shortcut});
  const Network network = on_range(chain.binarize().then("GlobalAveragePool")).network;
  ASSERT_EQ(network.layers.size(), 2);
  EXPECT_EQ(network.layers.back().fan_in, 9);
  EXPECT_EQ(network.layers.back().weights->rows(), 1);
}

TEST(Lowering, AStraightThroughStepIsExactForSignsAndNoisyOtherwise) {
  const auto through = [](float level) {
    OnnxChain chain = OnnxChain({1, 2}).with("Mul", 3.3F).with("Sub", 7.1F);
    const std::string x = chain.last;
    chain.then("Sign").with("Mul", level);
    chain.last = chain.onnx.node("Add", {x, chain.onnx.node("Sub", {chain.last, x})});
    return chain.dense(1, {1, 1}).binarize().dense(1, {1});
  };
  EXPECT_FALSE(sums_raw_inputs(through(1).graph()));
  EXPECT_TRUE(list_knife_edges(checked(on_range(through(1), {0, 9})).network).empty());
  EXPECT_EQ(list_knife_edges(on_range(through(0.3F), {0, 9}, KnifeEdges::None).network).size(), 1);
}

TEST(Lowering, AStepThatRisesAndFallsKeepsItsKnifeEdgesApart) {
  const Model model = checked(on_range(signs_of_bits({1, 4})
                                           .dense(1, {0.1F, 0.1F, 0.1F, 0.1F})
                                           .then("Abs")
                                           .with("Sub", 0.2F)
                                           .binarize()
                                           .dense(1, {1})));
  const std::vector<KnifeEdge> edges = list_knife_edges(model.network);
  ASSERT_EQ(edges.size(), 2);
  EXPECT_EQ(edges[0].sums, (Interval{-2, -2}));
  EXPECT_EQ(edges[1].sums, (Interval{2, 2}));
}

TEST(Lowering, ScaledPixelsFeedTheSumThemselvesUnlessTheirStepsDiffer) {
  const Graph graph =
      OnnxChain({1, 2}).dense(1, {1, -1}, {0.013F}).binarize().dense(1, {1}).graph();
  InputDomain domain = integer_domain(2, {0, 40});
  domain.divide = {255, 255};
  domain.mean = {0.485F, 0.456F};
  EXPECT_EQ(checked(lower(graph, domain)).network.layers.size(), 1);
  domain.deviation = {0.229F, 0.224F};
  EXPECT_EQ(checked(lower(graph, domain)).network.layers.front().kind, Layer::Kind::Threshold);
  const InputDomain grid{.kind = InputDomain::Kind::Grid,
                         .ranges = {{0, 2}, {0, 2}},
                         .grid = {{0.1F, 0.25F, 0.4F}, {0.2F, 0.2371F, 0.31F}}};
  checked(lower(graph, grid));
}

TEST(Lowering, AThresholdIsFoundAmongAllFloats) {
  const float largest = std::numeric_limits<float>::max();
  const InputDomain floats{.kind = InputDomain::Kind::Floats,
                           .ranges = {{float_ordinal(-largest), float_ordinal(largest)}}};
  const Model model = lower(
      OnnxChain({1, 1}).with("Mul", 2).with("Sub", 1).binarize().dense(1, {1}).graph(), floats);
  EXPECT_EQ(last_steps(model).at(0).from, float_ordinal(0.5F));
  EXPECT_THAT(refusal([&] {
                lower(OnnxChain({1, 1}).dense(1, {1}).graph(), floats);
              }),
              HasSubstr("too many values"));
}

TEST(Lowering, OutputsMayFallBePooledOrBeBinarized) {
  const OnnxChain sums = signs_of_bits({1, 3}).dense(2, {1, 1, -1, 1, -1, 1});
  checked(on_range(OnnxChain(sums).then("Mul", {{{2}, {-0.3F, 0}}})));
  checked(on_range(OnnxChain(sums).binarize()));
  checked(on_range(OnnxChain(sums).then("ReduceMax", {}, {{"axes", Sizes{1}}}).then("Sign")));
  checked(on_range(signs_of_bits({1, 2})));
  const Model sigmoid = checked(on_range(signs_of_bits({1, 1}).dense(1, {1}).then("Sigmoid")));
  EXPECT_THAT(first_logits(sigmoid), ElementsAre(-1, 1));
}

TEST(Lowering, SumsOfSumsPastTheLimitAreRefused) {
  const std::vector<float> ones(1100 * 1100, 1);
  EXPECT_THAT(refusal_of(OnnxChain({1, 1100}).dense(1100, ones).dense(1100, ones)),
              AllOf(HasSubstr("'Gemm_1'"), HasSubstr("sums of sums takes over")));
}

TEST(Lowering, WhatHasNoIntegerFormIsRefusedByItsNode) {
  const OnnxChain sum = signs_of_bits({1, 2}).dense(2, {1, 1, 1, -1});
  EXPECT_THAT(refusal_of(OnnxChain(sum).then("Relu").dense(1, {1, 1})),
              AllOf(HasSubstr("'Gemm_5'"), HasSubstr("'Gemm_3'"), HasSubstr("no step")));
  EXPECT_THAT(refusal_of(OnnxChain(sum).with("PRelu", 0.2F).dense(1, {1, 1})),
              HasSubstr("through PRelu"));
  EXPECT_THAT(refusal_of(OnnxChain(sum).then("Abs").then("ReduceMean")), HasSubstr("XNOR-Net"));
  EXPECT_THAT(refusal_of(OnnxChain(sum).then("ReduceMax").dense(1, {1})),
              HasSubstr("through a pool"));
  EXPECT_THAT(refusal_of(OnnxChain(sum).then("Abs")), HasSubstr("rises and falls"));
  EXPECT_THAT(refusal_of(OnnxChain(sum).then("Sqrt").then("Sign").dense(1, {1, 1})),
              HasSubstr("NaN"));
  EXPECT_THAT(refusal_of(OnnxChain({1, 2}).dense(1, {1, 1}).then("Round").dense(1, {1}), {0, 255}),
              HasSubstr("511 levels"));
  EXPECT_THAT(refusal_of(OnnxChain(sum).then("ReduceMax").then("Abs").with("Sub", 1).then("Sign")),
              HasSubstr("pool after the activation"));
  OnnxChain scaled = sum;
  scaled.last = scaled.onnx.node("Mul", {scaled.last, OnnxBuilder::kInput});
  EXPECT_THAT(refusal_of(scaled),
              AllOf(HasSubstr("'Mul_4'"), HasSubstr("scales one signal by another")));
}

}  // namespace
}  // namespace bnn::test
