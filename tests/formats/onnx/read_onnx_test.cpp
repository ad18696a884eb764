#include <gmock/gmock.h>
#include <onnx/onnx_pb.h>

#include <cmath>
#include <numeric>

#include "formats/onnx/element_type.hpp"
#include "formats/stream/digest.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/onnx_chain.hpp"
#include "tests/support/refusal.hpp"

namespace bnn::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using Sizes = std::vector<std::int64_t>;
using Numbers = std::vector<float>;

OnnxTensor longs(const Numbers& values) { return {{std::ssize(values)}, values, OnnxType::Int64}; }
OnnxTensor single(float value) { return {{}, {value}}; }

// The outputs for the given input, or for 1, 2, 3, ...
Numbers outputs(const OnnxChain& chain, Numbers input = {}) {
  const Graph graph = chain.graph();
  if (input.empty()) {
    input.resize(graph.input_count);
    std::iota(input.begin(), input.end(), 1.0F);
  }
  return run(graph, input).outputs;
}

std::string refusal_of(const OnnxChain& chain) {
  return refusal([&] { chain.graph(); });
}

TEST(OnnxOperators, Layout) {
  const auto grid = [](int opset = 13) { return OnnxChain({1, 2, 3}, opset); };
  EXPECT_THAT(outputs(grid().then("Transpose")), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(
      outputs(grid().then("Slice", {longs({-1}), longs({-9e18F}), longs({2}), longs({-2})})),
      ElementsAre(3, 1, 6, 4));
  EXPECT_THAT(
      outputs(grid(9).then("Slice", {}, {{"starts", Sizes{0, 1}}, {"ends", Sizes{1, INT64_MAX}}})),
      ElementsAre(4, 5, 6));
  EXPECT_THAT(outputs(grid().then("Gather", {longs({-1, 0})}, {{"axis", 2L}})),
              ElementsAre(3, 1, 6, 4));
  EXPECT_THAT(outputs(grid().then("Concat", {{{1, 2, 1}, {8, 9}}}, {{"axis", -1L}})),
              ElementsAre(1, 2, 3, 8, 4, 5, 6, 9));
  EXPECT_THAT(outputs(grid().then("Pad", {longs({0, 0, 1, 0, -1, 0}), single(7)})),
              ElementsAre(7, 1, 2, 3));
  EXPECT_THAT(
      outputs(grid(9).then("Pad", {}, {{"pads", Sizes{0, 0, 1, 0, 0, 0}}, {"mode", "reflect"}})),
      ElementsAre(2, 1, 2, 3, 5, 4, 5, 6));
  EXPECT_THAT(outputs(OnnxChain({1, 2, 1}).then("Expand", {longs({2})})), ElementsAre(1, 1, 2, 2));
  EXPECT_THAT(outputs(OnnxChain({1, 2, 2, 2}).then("Mul", {{{2, 1, 2}, {1, 0, -1, 2}}})),
              ElementsAre(1, 0, 3, 0, -5, 12, -7, 16));
  OnnxChain split = grid().then("Split", {longs({1, 2})}, {{"axis", 2L}});
  split.last = split.onnx.next_output();
  EXPECT_THAT(outputs(split), ElementsAre(2, 3, 5, 6));
}

TEST(OnnxOperators, Windows) {
  const auto convolved = [](const OnnxAttributes& attributes) {
    return outputs(OnnxChain({1, 1, 5}).then("Conv", {{{1, 1, 2}, {1, 10}}}, attributes));
  };
  EXPECT_THAT(convolved({{"strides", Sizes{2}}, {"auto_pad", "SAME_UPPER"}}),
              ElementsAre(21, 43, 5));
  EXPECT_THAT(convolved({{"strides", Sizes{2}}, {"auto_pad", "SAME_LOWER"}}),
              ElementsAre(10, 32, 54));
  EXPECT_THAT(convolved({{"dilations", Sizes{3}}, {"pads", Sizes{1, 0}}}), ElementsAre(30, 41, 52));
  EXPECT_THAT(outputs(OnnxChain({1, 2, 2}).then("Conv", {{{2, 1, 1}, {1, -1}}, {{2}, {0, 9}}},
                                                {{"group", 2L}})),
              ElementsAre(1, 2, 6, 5));
  EXPECT_THAT(refusal([&] {
                convolved({{"strides", Sizes{5}}, {"auto_pad", "SAME_UPPER"}});
              }),
              HasSubstr("runtimes disagree"));
  const OnnxAttributes pairs{{"kernel_shape", Sizes{2}}, {"strides", Sizes{2}}, {"ceil_mode", 1L}};
  EXPECT_THAT(outputs(OnnxChain({1, 1, 3}).then("Neg").then("MaxPool", {}, pairs)),
              ElementsAre(-1, -3));
  EXPECT_THAT(outputs(OnnxChain({1, 1, 3}).then("AveragePool", {}, pairs)), ElementsAre(1.5, 3));
  EXPECT_THAT(outputs(OnnxChain({1, 2, 2}).then("ReduceMean", {}, {{"axes", Sizes{1}}})),
              ElementsAre(2, 3));
}

TEST(OnnxOperators, AMeanCountsItsPadsButNotWhatLiesPastThem) {
  const auto mean = [](int opset, std::int64_t size) {
    return OnnxChain({1, 1, size}, opset)
        .then("AveragePool", {},
              {{"kernel_shape", Sizes{3}},
               {"strides", Sizes{2}},
               {"pads", Sizes{1, 1}},
               {"ceil_mode", 1L},
               {"count_include_pad", 1L}});
  };
  EXPECT_THAT(outputs(mean(19, 4)), ElementsAre(1, 3, 2));
  EXPECT_THAT(outputs(mean(13, 5)), ElementsAre(1, 3, 3));
  EXPECT_THAT(refusal_of(mean(13, 4)), HasSubstr("before opset 19"));
}

TEST(OnnxFiles, LocalFunctionsAreInlined) {
  OnnxChain chain = OnnxChain({1, 2})
                        .then("Twice", {}, {{"slope", 0.5F}}, "local")
                        .then("Twice", {}, {}, "local");
  const OnnxNode once{.kind = "Once",
                      .domain = "local",
                      .inputs = {"x"},
                      .outputs = {"y"},
                      .references = {{"factor", "slope"}}};
  OnnxNode again = once;
  again.inputs = {"y"};
  again.outputs = {"z"};
  const OnnxNode leak{
      .kind = "LeakyRelu", .inputs = {"x"}, .outputs = {"y"}, .references = {{"alpha", "factor"}}};
  auto& functions = chain.onnx.document().functions;
  functions.push_back({{.kind = "Twice", .domain = "local"},
                       {.inputs = {{"x"}}, .outputs = {{"z"}}, .nodes = {once, again}}});
  functions.push_back({{.kind = "Once", .domain = "local"},
                       {.inputs = {{"x"}}, .outputs = {{"y"}}, .nodes = {leak}}});
  EXPECT_THAT(outputs(chain, {-40000, 3}), ElementsAre(FloatNear(-1, 1e-5), 3));
  // A default, as field 11 of the function.
  onnx::ModelProto model;
  ASSERT_TRUE(model.ParseFromString(chain.bytes()));
  onnx::AttributeProto slope;
  slope.set_name("slope");
  slope.set_f(0.25F);
  const std::string entry = slope.SerializeAsString();
  ASSERT_TRUE(model.mutable_functions(0)->MergeFromString(
      std::string{'\x5a', static_cast<char>(entry.size())} + entry));
  EXPECT_THAT(run(parse_onnx(model.SerializeAsString()), std::vector{-64.0F, 3.0F}).outputs,
              ElementsAre(-1, 3));
  functions.back().body.nodes = {once};
  EXPECT_THAT(refusal_of(chain), HasSubstr("call themselves"));
  functions.push_back(functions.front());
  EXPECT_THAT(refusal_of(chain), HasSubstr("overloads of the function 'Twice'"));
}

TEST(OnnxFiles, UnusedTextAndAShortExponentInFloat64Load) {
  onnx::ModelProto model;
  ASSERT_TRUE(model.ParseFromString(OnnxChain({1, 2}).with("Pow", 0).bytes()));
  onnx::TensorProto& exponent = *model.mutable_graph()->mutable_initializer(0);
  exponent.clear_raw_data();
  exponent.set_data_type(onnx::TensorProto::DOUBLE);
  exponent.add_double_data(0.5);
  onnx::TensorProto& names = *model.mutable_graph()->add_initializer();
  names.set_name("names");
  names.set_data_type(onnx::TensorProto::STRING);
  names.add_string_data("cat");
  EXPECT_THAT(run(parse_onnx(model.SerializeAsString()), std::vector{4.0F, 9.0F}).outputs,
              ElementsAre(2, 3));
  exponent.set_double_data(0, 1.0 / 3);
  EXPECT_THAT(refusal([&] { parse_onnx(model.SerializeAsString()); }), HasSubstr("float64"));
}

TEST(OnnxOperators, SumsAreExactAndRoundedOnce) {
  const OnnxChain sum = OnnxChain({1, 3}).dense(1, {1, 1, 1});
  EXPECT_THAT(outputs(sum, {0x1p24F, 1, 1}), ElementsAre(0x1p24F + 2));
  EXPECT_THAT(outputs(sum, {0x1p60F, 1, -0x1p60F}), ElementsAre(1));
  EXPECT_THAT(outputs(sum, {1, 0x1p-24F, 0x1p-70F}), ElementsAre(1 + 0x1p-23F));
  EXPECT_THAT(outputs(OnnxChain({1, 2}).then("Gemm", {{{2, 1}, {1, 2}}, single(1)},
                                             {{"alpha", 2.0F}, {"beta", 3.0F}})),
              ElementsAre(13));
}

TEST(OnnxOperators, Quantizers) {
  const Numbers ramp{-9, -1.25F, -0.25F, 0, 0.25F, 0.75F, 9};
  const auto quantized = [&](float bits, const OnnxAttributes& attributes) {
    return outputs(OnnxChain({1, 7}).then("Quant", {single(0.5F), single(0), single(bits)},
                                          attributes, "onnx.brevitas"),
                   ramp);
  };
  EXPECT_THAT(quantized(3, {}), ElementsAre(-1.5, -1, 0, 0, 0, 1, 1.5));
  EXPECT_THAT(quantized(3, {{"narrow", 0L}, {"rounding_mode", "half_up"}}),
              ElementsAre(-2, -1.5, -0.5, 0, 0.5, 1, 1.5));
  EXPECT_THAT(quantized(2, {{"signed", 0L}, {"rounding_mode", "CEIL"}}),
              ElementsAre(0, 0, 0, 0, 0.5, 1, 1));
  EXPECT_THAT(quantized(1, {}), ElementsAre(-0.5, -0.5, -0.5, 0.5, 0.5, 0.5, 0.5));
  const std::vector<OnnxTensor> linear{single(0.5F), {{}, {1}, OnnxType::UInt8}};
  EXPECT_THAT(
      outputs(OnnxChain({1, 7}).then("QuantizeLinear", linear).then("DequantizeLinear", linear),
              ramp),
      ElementsAre(-0.5, -0.5, 0, 0, 0, 1, 9));
  const auto counted = [](const char* layout) {
    return outputs(OnnxChain({1, 2, 2}).then("MultiThreshold", {{{2, 2}, {1, 2, 3, 5}}},
                                             {{"data_layout", layout}, {"out_bias", -1.0F}},
                                             "qonnx.custom_op.general"));
  };
  EXPECT_THAT(counted("NCHW"), ElementsAre(0, 1, 0, 0));
  EXPECT_THAT(counted("NHWC"), ElementsAre(0, -1, 1, 0));
  EXPECT_THAT(
      outputs(OnnxChain({1, 3}).then("XnorPopcountMatMul", {{{3, 1}, {1, 0, 0}}}, {}, "finn"),
              {1, 0, 1}),
      ElementsAre(2));
}

TEST(OnnxOperators, Heads) {
  EXPECT_THAT(outputs(OnnxChain({1, 2}).then("Softmax")),
              ElementsAre(FloatNear(0.26894, 1e-5), FloatNear(0.73106, 1e-5)));
  EXPECT_EQ(OnnxChain({1, 2}).then("Softmax").then("Log").graph().head, Head::LogSoftmax);
  EXPECT_THAT(
      outputs(OnnxChain({1, 3}).then("Softmax").then("ArgMax", {}, {{"axis", 1L}}).then("Squeeze")),
      ElementsAre(2));
  EXPECT_THAT(refusal_of(OnnxChain({1, 2}).then("Softmax").with("Mul", 2)),
              HasSubstr("must come last"));
  EXPECT_THAT(refusal_of(OnnxChain({1, 2, 2}).then("Softmax")), HasSubstr("covers 2 of the 4"));
  EXPECT_THAT(refusal_of(OnnxChain({1, 3}).then("TopK", {longs({2})})), HasSubstr("set k to 1"));
  OnnxChain two = OnnxChain({1, 2}).then("Neg");
  two.onnx.document().outputs.push_back({two.last});
  EXPECT_EQ(OnnxChain(two).then("Softmax").graph().head, Head::Logits);
  EXPECT_THAT(run(two.then("Abs").graph(), std::vector{1.0F, 2.0F}).outputs, ElementsAre(-1, -2));
}

TEST(OnnxFiles, UntidyOnesLoad) {
  OnnxChain chain = OnnxChain({kSymbolicSize, 2, 2})
                        .then("Reshape", {longs({0, -1})})
                        .then("BipolarQuant", {single(1)}, {}, "qonnx.custom_op.general")
                        .dense(1, {1, 1, -1, 1});
  chain.onnx.node("UnusedAndUnknown", {chain.last});
  OnnxDocument& document = chain.onnx.document();
  std::reverse(document.nodes.begin(), document.nodes.end());
  document.opsets.erase("qonnx.custom_op.general");
  for (const auto& [name, tensor] : document.initializers) {
    document.inputs.insert(document.inputs.begin(), {name, tensor.shape});
  }
  EXPECT_EQ(chain.graph().input_shape, (Shape{1, 2, 2}));
  EXPECT_THAT(outputs(chain), ElementsAre(2));
}

TEST(OnnxFiles, NarrowElementsUnpack) {
  EXPECT_THAT(unpack_tensor("\x9f\x07", OnnxType::Int4, {3}).values, ElementsAre(-1, -7, 7));
  EXPECT_THAT(unpack_tensor("\x01\xbc\x01\x80", OnnxType::Float16, {2}).values,
              ElementsAre(-1 - 0x1p-10F, -0x1p-24F));
}

TEST(OnnxFiles, FaultsAreRefusedByName) {
  const std::string whole = OnnxChain({1, 2}).dense(1, {1, -1}).bytes();
  for (std::size_t length = 0; length < whole.size(); ++length) {
    EXPECT_THAT(refusal([&] { parse_onnx(whole.substr(0, length)); }), HasSubstr("cut short"));
  }
  const auto row = [] { return OnnxChain({1, 2}); };
  EXPECT_THAT(refusal_of(row().then("Gelu\n")),
              HasSubstr("node 'Gelu?_0' (Gelu?): this operator is not"));
  EXPECT_THAT(refusal_of(row().dense(1, {1, NAN})), AllOf(HasSubstr("Gemm_0"), HasSubstr("NaN")));
  EXPECT_THAT(refusal_of(row().batch_norm(1, 0, 0, -1)),
              AllOf(HasSubstr("BatchNorm"), HasSubstr("NaN")));
  EXPECT_THAT(refusal_of(row().batch_norm(1, 0, 0, INFINITY)), HasSubstr("infinite"));
  EXPECT_THAT(refusal_of(row().then("Cast", {}, {{"to", 10L}})), HasSubstr("float16"));
  EXPECT_THAT(refusal_of(row().then("Sign").then("Cast", {}, {{"to", 2L}})),
              HasSubstr("uint8 result may leave"));
  EXPECT_THAT(refusal_of(row().dense(1, {1, 1, 1})), HasSubstr("does not fit"));
  EXPECT_THAT(refusal_of(row().then("Expand", {longs({1e6F, 1e6F, 2})})),
              HasSubstr("over the limit"));
  EXPECT_THAT(refusal_of(OnnxChain({8, 2}).dense(2, {1, 1, 1, 1})),
              HasSubstr("batch size is fixed at 8"));
  EXPECT_THAT(refusal_of(OnnxChain({1, kSymbolicSize})), HasSubstr("only its batch size"));
  OnnxChain cycle = row().then("Neg").then("Abs");
  cycle.onnx.document().nodes[0].inputs = {cycle.last};
  EXPECT_THAT(refusal_of(cycle), HasSubstr("its own output"));
}

TEST(OnnxFiles, SideFilesAreReadHashedAndKeptInTheFolder) {
  const Scratch scratch;
  const std::string data = "skip" + pack_elements({{2}, {1, -1}});
  const auto read_with = [&](const std::string& location) {
    onnx::ModelProto model;
    model.ParseFromString(OnnxChain({1, 2}).dense(1, {0, 0}).bytes());
    onnx::TensorProto& tensor = *model.mutable_graph()->mutable_initializer(0);
    tensor.clear_raw_data();
    tensor.set_data_location(onnx::TensorProto::EXTERNAL);
    for (const auto& [key, value] : {std::pair{"location", location.c_str()}, {"offset", "4"}}) {
      auto& entry = *tensor.add_external_data();
      entry.set_key(key);
      entry.set_value(value);
    }
    return read_onnx(scratch.write("model/net.onnx", model.SerializeAsString()));
  };
  EXPECT_THAT(refusal([&] { read_with("net.onnx.data"); }),
              HasSubstr("'net.onnx.data' is missing"));
  scratch.write("model/net.onnx.data", data.substr(0, 8));
  EXPECT_THAT(refusal([&] { read_with("net.onnx.data"); }), HasSubstr("past the end"));

  scratch.write("model/net.onnx.data", data);
  const OnnxModel model = read_with("./net.onnx.data");
  EXPECT_THAT(run(model.graph, Numbers{5, 2}).logits, ElementsAre(3));
  ASSERT_EQ(model.source.side_files.size(), 1);
  EXPECT_EQ(model.source.side_files[0].path, "net.onnx.data");
  EXPECT_EQ(model.source.side_files[0].sha256, sha256(data));

  const std::filesystem::path outside = scratch.write("outside.data", data);
  std::filesystem::create_symlink(outside, scratch / "model/link");
  for (const char* location :
       {"../outside.data", "a/../../outside.data", outside.c_str(), "link"}) {
    EXPECT_THAT(refusal([&] { read_with(location); }), HasSubstr("outside the model's folder"));
  }
}

}  // namespace
}  // namespace bnn::test
