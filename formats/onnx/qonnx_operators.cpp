// The operators of QONNX, Brevitas and FINN, in the order of operations of qonnx's own executor.
#include "formats/onnx/operator.hpp"
#include "lib/graph/layout.hpp"

namespace bnn {
namespace {

constexpr int kMostThresholds = 255;

TensorView bipolar(ProgramBuilder& builder, const TensorView& value) {
  const TensorView on = builder.map(Op::LessOrEqual, {builder.scalar(0), value});
  return builder.map(Op::Where, {on, builder.scalar(1), builder.scalar(-1)});
}

TensorView round_by_mode(ProgramBuilder& builder, const TensorView& value, std::string mode) {
  for (char& letter : mode) letter = std::toupper(letter);
  if (mode == "ROUND" || mode == "HALF_EVEN") return builder.map(Op::Round, {value});
  if (mode == "CEIL") return builder.map(Op::Ceil, {value});
  if (mode == "FLOOR") return builder.map(Op::Floor, {value});
  if (mode == "DOWN" || mode == "ROUND_TO_ZERO") return builder.map(Op::Truncate, {value});
  if (mode != "UP" && mode != "HALF_UP" && mode != "HALF_DOWN") {
    fail("its rounding_mode '{}' is not supported", mode);
  }
  // These round the magnitude. Taking each sign apart keeps it plain that the result never falls.
  const auto round_positive = [&](const TensorView& part) {
    const TensorView magnitude = builder.map(Op::Max, part, 0);
    if (mode == "HALF_UP") return builder.map(Op::Floor, {builder.map(Op::Add, magnitude, 0.5F)});
    return builder.map(Op::Ceil, {builder.map(Op::Sub, magnitude, mode == "UP" ? 0 : 0.5F)});
  };
  return builder.map(Op::Sub,
                     {round_positive(value), round_positive(builder.map(Op::Mul, value, -1))});
}

void integer_quant(Call& call) {
  ProgramBuilder& builder = call.builder;
  const TensorView& scale = call.constant_input(1);
  const TensorView& zero = call.constant_input(2);
  const float bits = call.scalar_input(3);
  if (bits < 1 || bits > 32) fail("its bit width {} is outside 1 to 32", bits);
  const bool is_signed = call.integer("signed", 1) != 0;
  const float narrowing = call.integer("narrow", 1) != 0 ? 1 : 0;
  TensorView level = builder.map(Op::Add, {builder.map(Op::Div, {call.input(0), scale}), zero});
  if (bits == 1 && is_signed) {
    level = bipolar(builder, level);
  } else {
    const float size = compute(Op::Pow, 2.0F, is_signed ? bits - 1 : bits, 0);
    level = builder.map(Op::Min, level, size - 1 - (is_signed ? 0 : narrowing));
    level = builder.map(Op::Max, level, is_signed ? narrowing - size : 0);
    level = round_by_mode(builder, level, call.text("rounding_mode", "ROUND"));
  }
  call.give(builder.map(Op::Mul, {builder.map(Op::Sub, {level, zero}), scale}), OnnxType::Float);
}

void bipolar_quant(Call& call) {
  call.give(
      call.builder.map(Op::Mul, {bipolar(call.builder, call.input(0)), call.constant_input(1)}),
      OnnxType::Float);
}

void multi_threshold(Call& call) {
  ProgramBuilder& builder = call.builder;
  const TensorView& data = call.input(0);
  const TensorView& table = call.constant_input(1);
  if (table.rank() != 2 || table.size() == 0 || table.shape[1] > kMostThresholds) {
    fail("its thresholds have the shape {}; it needs 1 to {} for each channel",
         shape_label(table.shape), kMostThresholds);
  }
  const int axis = call.text("data_layout", "NCHW").ends_with('C') ? -1 : 1;
  TensorView count;
  for (int column = 0; column < table.shape[1]; ++column) {
    const TensorView thresholds = along_axis(select_along(builder, table, 1, {column}), data, axis);
    const TensorView reached = builder.map(Op::LessOrEqual, {thresholds, data});
    count = column == 0 ? reached : builder.map(Op::Add, {count, reached});
  }
  const TensorView scaled = builder.map(Op::Mul, count, call.number("out_scale", 1));
  call.give(builder.map(Op::Add, scaled, call.number("out_bias", 0)), OnnxType::Float);
}

void xnor_popcount(Call& call) {
  ProgramBuilder& builder = call.builder;
  const auto signs = [&](int index) {
    return builder.map(Op::Sub, builder.map(Op::Mul, call.input(index), 2), 1);
  };
  const TensorView left = signs(0);
  const TensorView product = matrix_product(builder, left, signs(1));
  call.give(builder.map(Op::Mul, builder.map(Op::Add, product, left.shape.back()), 0.5F),
            OnnxType::Float);
}

void max_pool_channels_last(Call& call) {
  const Symbol moved{transpose(call.builder, call.input(0), {0, 3, 1, 2})};
  Call pool{call.builder, call.node, call.opset, {&moved}};
  sum_operators().at("MaxPool")(pool);
  call.give(transpose(call.builder, pool.outputs[0].value, {0, 2, 3, 1}));
}

}  // namespace

OperatorTable qonnx_operators() {
  return {
      {"BipolarQuant", bipolar_quant},
      {"IntQuant", integer_quant},
      {"MaxPoolNHWC", max_pool_channels_last},
      {"MultiThreshold", multi_threshold},
      {"Quant", integer_quant},
      {"XnorPopcountMatMul", xnor_popcount},
  };
}

}  // namespace bnn
