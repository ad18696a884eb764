#include <gmock/gmock.h>

#include "formats/onnx/element_type.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/onnx_chain.hpp"
#include "tests/support/refusal.hpp"

namespace bnn::test {
namespace {

// The outputs of a graph that casts `kind` of the two int64 constants to float32.
std::vector<float> wide_result(const std::string& kind, const OnnxTensor& a, const OnnxTensor& b) {
  OnnxBuilder onnx({1}, 13);
  const auto constant = [&](const OnnxTensor& tensor) {
    return onnx.node("Constant", {}, {{"value", tensor}});
  };
  const std::string result = onnx.node(kind, {constant(a), constant(b)});
  const std::string cast = onnx.node("Cast", {result}, {{"to", std::int64_t{1}}});
  const Graph graph = parse_onnx(onnx.finish({onnx.node("Mul", {OnnxBuilder::kInput, cast})}));
  return run(graph, std::vector{1.0F}).outputs;
}

OnnxTensor wide_row(const std::vector<std::int64_t>& values) {
  return integer_tensor({std::ssize(values)}, values, OnnxType::Int64);
}

TEST(WideIntegers, PackedWeightsKeepTheirLowestBit) {
  const Graph graph = read_onnx(source_folder() / "tests/fixtures/faults/big_integers.onnx").graph;
  EXPECT_THAT(run(graph, std::vector{1.0F, 1.0F, 1.0F}).outputs, testing::ElementsAre(3));
}

TEST(WideIntegers, ArithmeticIsExactOrRefusedByNode) {
  using testing::ElementsAre;
  using testing::HasSubstr;
  constexpr std::int64_t kBig = (std::int64_t{1} << 60) + 1;
  const OnnxTensor column = integer_tensor({2, 1}, {kBig, kBig + 4}, OnnxType::Int64);
  EXPECT_THAT(wide_result("Sub", column, wide_row({kBig - 1, kBig + 2})), ElementsAre(1, -2, 5, 2));
  EXPECT_THAT(wide_result("Add", wide_row({(1 << 24) + 1}), wide_row({-(1 << 24)})),
              ElementsAre(1));
  EXPECT_THAT(wide_result("Mod", wide_row({kBig, -kBig}), wide_row({4})), ElementsAre(1, 3));
  EXPECT_THAT(wide_result("Div", wide_row({kBig - 1, -kBig}), wide_row({kBig})),
              ElementsAre(0, -1));
  EXPECT_THAT(wide_result("Less", wide_row({3}), wide_row({kBig})), ElementsAre(1));
  EXPECT_THAT(refusal([] { wide_result("Mul", wide_row({kBig}), wide_row({16})); }),
              HasSubstr("(Mul): its result for 1152921504606846977 and 16 is no int64"));
  EXPECT_THAT(refusal([] { wide_result("Equal", wide_row({kBig}), wide_row({kBig + 1})); }),
              HasSubstr("(Equal): it cannot compute exactly"));
  EXPECT_THAT(refusal([] { wide_result("Mod", wide_row({-16777215}), wide_row({6000001})); }),
              HasSubstr("(Mod): its operands are too near"));
}

}  // namespace
}  // namespace bnn::test
