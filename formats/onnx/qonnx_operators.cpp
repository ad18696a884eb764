// The operators of QONNX, Brevitas and FINN, in the order of operations of qonnx's own executor.
#include "formats/onnx/qonnx_operators.hpp"

#include <bit>
#include <numbers>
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

float bit_width(const Call& call, int index) {
  const float bits = call.scalar_input(index);
  if (bits < 1 || bits > 32) fail("its bit width {} is outside 1 to 32", bits);
  return bits;
}

TensorView in_steps(Call& call) {
  return call.builder.map(
      Op::Add,
      {call.builder.map(Op::Div, {call.input(0), call.constant_input(1)}), call.constant_input(2)});
}

TensorView clip_to_bits(const Call& call, const TensorView& level, float bits, bool is_narrow) {
  const bool is_signed = call.integer("signed", 1) != 0;
  const float narrowing = is_narrow ? 1 : 0;
  const float size = compute(Op::Pow, 2.0F, is_signed ? bits - 1 : bits, 0);
  const TensorView capped =
      call.builder.map(Op::Min, level, size - 1 - (is_signed ? 0 : narrowing));
  return call.builder.map(Op::Max, capped, is_signed ? narrowing - size : 0);
}

void give_scaled(Call& call, const TensorView& level, const TensorView& zero,
                 const TensorView& scale) {
  call.give(call.builder.map(Op::Mul, {call.builder.map(Op::Sub, {level, zero}), scale}),
            OnnxType::Float);
}

void integer_quant(Call& call) {
  const float bits = bit_width(call, 3);
  TensorView level = in_steps(call);
  if (bits == 1 && call.integer("signed", 1) != 0) {
    level = bipolar(call.builder, level);
  } else {
    level = clip_to_bits(call, level, bits, call.integer("narrow", 1) != 0);
    level = round_by_mode(call.builder, level, call.text("rounding_mode", "ROUND"));
  }
  give_scaled(call, level, call.input(2), call.input(1));
}

// Version 2 has the output's scale as one more input, and clips.
void truncate_bits(Call& call) {
  ProgramBuilder& builder = call.builder;
  const TensorView level = builder.map(Op::Round, {in_steps(call)});
  const std::string mode = call.text("rounding_mode", "FLOOR");
  if (!call.has_input(5)) {
    const float divisor = compute(Op::Pow, 2.0F, bit_width(call, 3) - bit_width(call, 4), 0);
    return give_scaled(call, round_by_mode(builder, builder.map(Op::Div, level, divisor), mode),
                       call.input(2), call.input(1));
  }
  const TensorView ratio = builder.map(Op::Div, {call.constant_input(4), call.input(1)});
  const TensorView shift =
      builder.map(Op::Div, builder.map(Op::Log, {ratio}), std::numbers::ln2_v<float>);
  const TensorView divisor =
      builder.map(Op::Pow, {builder.scalar(2), builder.map(Op::Round, {shift})});
  const TensorView clipped = clip_to_bits(call, builder.map(Op::Div, {level, divisor}),
                                          bit_width(call, 5), call.integer("narrow", 0) != 0);
  give_scaled(call, round_by_mode(builder, clipped, mode),
              builder.map(Op::Div, {call.input(2), divisor}), call.input(4));
}

void bipolar_quant(Call& call) {
  call.give(
      call.builder.map(Op::Mul, {bipolar(call.builder, call.input(0)), call.constant_input(1)}),
      OnnxType::Float);
}

void multi_threshold(Call& call) {
  ProgramBuilder& builder = call.builder;
  const int axis = call.text("data_layout", "NCHW").ends_with('C') ? -1 : 1;
  const TensorView count = count_thresholds(builder, call.input(0), call.constant_input(1), axis);
  const TensorView scaled = builder.map(Op::Mul, count, call.number("out_scale", 1));
  call.give(builder.map(Op::Add, scaled, call.number("out_bias", 0)), OnnxType::Float);
}

void xnor_popcount(Call& call) {
  ProgramBuilder& builder = call.builder;
  const TensorView left = bits_to_signs(builder, call.input(0));
  const TensorView product = matrix_product(builder, left, bits_to_signs(builder, call.input(1)));
  call.give(count_matches(builder, product, left.shape.back()), OnnxType::Float);
}

void image_to_columns(Call& call) {
  give_columns(call, call.input(0),
               {call.repeated("kernel_size", 2, 0), call.repeated("stride", 2, 0),
                call.repeated("dilations", 2, 1), call.repeated("pad_amount", 4, 0),
                static_cast<float>(call.integer("pad_value", 0))});
}

void quantized_average_pool(Call& call) {
  ProgramBuilder& builder = call.builder;
  const bool is_last = call.text("data_layout", "NCHW") == "NHWC";
  const TensorView picture =
      is_last ? call.input(0) : transpose(builder, call.input(0), {0, 2, 3, 1});
  const TensorView windows = image_windows(
      builder, picture, {call.repeated("kernel", 2, 0), call.repeated("stride", 2, 0)});
  const TensorView sums =
      call.standard("ReduceSum", {windows}, {{"axes", Integers{3}}, {"keepdims", 0L}}).value;
  const std::int64_t bits = call.integer("ibits", 0);
  if (bits < 1 || bits > 32) fail("its bit width {} is outside 1 to 32", bits);
  const std::uint64_t largest_sum = ((std::uint64_t{1} << bits) - 1) * windows.shape[3];
  const std::int64_t shift =
      static_cast<std::int64_t>(std::bit_width(largest_sum)) - call.integer("obits", 0);
  const TensorView result =
      shift_right(builder, builder.map(Op::Round, {sums}), std::max<std::int64_t>(shift, 0));
  call.give(is_last ? result : transpose(builder, result, {0, 3, 1, 2}), OnnxType::Float);
}

void give_channels_last(Call& call, const std::string& kind) {
  std::vector<TensorView> operands;
  while (call.has_input(operands.size())) operands.push_back(call.input(operands.size()));
  call.give(with_channels_last(call, kind, operands, call.node.attributes, kind == "Conv" ? 2 : 1));
}

}  // namespace

TensorView count_thresholds(ProgramBuilder& builder, const TensorView& data,
                            const TensorView& table, int axis) {
  if (table.rank() != 2 || table.size() == 0 || table.shape[1] > kMostThresholds) {
    fail("its thresholds have the shape {}; it needs 1 to {} for each channel",
         shape_label(table.shape), kMostThresholds);
  }
  TensorView count;
  for (int column = 0; column < table.shape[1]; ++column) {
    const TensorView thresholds = along_axis(select_along(builder, table, 1, {column}), data, axis);
    const TensorView reached = builder.map(Op::LessOrEqual, {thresholds, data});
    count = column == 0 ? reached : builder.map(Op::Add, {count, reached});
  }
  return count;
}

TensorView bits_to_signs(ProgramBuilder& builder, const TensorView& bits) {
  return builder.map(Op::Sub, builder.map(Op::Mul, bits, 2), 1);
}

TensorView count_matches(ProgramBuilder& builder, const TensorView& sum, std::int64_t terms) {
  return builder.map(Op::Mul, builder.map(Op::Add, sum, terms), 0.5F);
}

TensorView image_windows(ProgramBuilder& builder, const TensorView& picture,
                         const ImageWindows& windows) {
  if (picture.rank() != 4)
    fail("it needs four dimensions, not the shape {}", shape_label(picture.shape));
  std::vector<Indices> positions = all_positions(picture);
  Shape counts;
  for (const int axis : {0, 1}) {
    const std::int64_t size = picture.shape[axis + 1], kernel = windows.kernel[axis],
                       stride = windows.strides[axis], dilation = windows.dilations[axis],
                       before = windows.pads[axis], after = windows.pads[axis + 2];
    const std::int64_t room = size + before + after - (kernel - 1) * dilation - 1;
    if (std::min({kernel, stride, dilation}) < 1 || std::min({before, after, room}) < 0) {
      fail("its kernel, strides, dilations and pads do not fit the shape {}",
           shape_label(picture.shape));
    }
    counts.push_back(room / stride + 1);
    Indices& cells = positions[axis + 1];
    cells.resize(builder.reserve({counts.back(), kernel}));
    for (std::int64_t i = 0; i < std::ssize(cells); ++i) {
      const std::int64_t cell = i / kernel * stride + i % kernel * dilation - before;
      cells[i] = cell >= 0 && cell < size ? cell : kNoCell;
    }
  }
  const bool is_padded = std::ranges::max(windows.pads) > 0;
  const TensorView cells =
      select(builder, picture, positions,
             is_padded ? std::optional(builder.scalar(windows.fill)) : std::nullopt);
  const std::int64_t batch = picture.shape[0], channels = picture.shape[3];
  const Shape apart{batch, counts[0], windows.kernel[0], counts[1], windows.kernel[1], channels};
  return reshaped(transpose(builder, reshaped(cells, apart), {0, 1, 3, 2, 4, 5}),
                  {batch, counts[0], counts[1], windows.kernel[0] * windows.kernel[1], channels});
}

void give_columns(Call& call, const TensorView& picture, const ImageWindows& windows) {
  const TensorView cells = image_windows(call.builder, picture, windows);
  const Shape& shape = cells.shape;
  call.give(reshaped(cells, {shape[0], shape[1], shape[2], shape[3] * shape[4]}));
  call.outputs.back().holds_windows = true;
}

TensorView with_channels_last(const Call& call, const std::string& kind,
                              std::vector<TensorView> operands, OnnxAttributes attributes,
                              int moved) {
  const auto rotated = [&](const TensorView& value, bool forward) {
    if (value.rank() < 2) fail("the shape {} has no channels", shape_label(value.shape));
    const Indices axes = progression(0, value.rank());
    Integers order(axes.begin(), axes.end());
    std::rotate(order.begin() + 1, forward ? order.end() - 1 : order.begin() + 2, order.end());
    return transpose(call.builder, value, order);
  };
  for (int i = 0; i < moved && i < operands.size(); ++i) operands[i] = rotated(operands[i], true);
  return rotated(call.standard(kind, operands, std::move(attributes)).value, false);
}

TensorView shift_right(ProgramBuilder& builder, const TensorView& integers, std::int64_t bits) {
  if (bits < 0 || bits > 64) fail("it shifts by {} bits", bits);
  return builder.map(Op::Floor, {builder.map(Op::Mul, integers, std::ldexp(1.0F, -bits))});
}

OperatorTable qonnx_operators() {
  return {
      {"BipolarQuant", bipolar_quant},
      {"DebugMarker", shape_operators().at("Identity")},
      {"Im2Col", image_to_columns},
      {"IntQuant", integer_quant},
      {"MaxPoolNHWC", [](Call& call) { give_channels_last(call, "MaxPool"); }},
      {"MultiThreshold", multi_threshold},
      {"Quant", integer_quant},
      {"QuantAvgPool2d", quantized_average_pool},
      {"Trunc", truncate_bits},
      {"XnorPopcountMatMul", xnor_popcount},
  };
}

OperatorTable channels_last_operators() {
  const Expansion same_kind = [](Call& call) { give_channels_last(call, call.node.kind); };
  return {{"BatchNormalization", same_kind}, {"Conv", same_kind}, {"MaxPool", same_kind}};
}

}  // namespace bnn
