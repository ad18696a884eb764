// Operators that act element by element, in the order of operations of ONNX Runtime's CPU provider.
#include "formats/onnx/element_type.hpp"
#include "formats/onnx/operator.hpp"

namespace bnn {
namespace {

// Before opset 7, `axis` said where the second operand lines up with the first.
TensorView second_operand(const Call& call) {
  const TensorView& value = call.input(1);
  if (call.opset >= 7 || !call.has("axis")) return value;
  const int rank = call.input(0).rank();
  Shape shape = value.shape;
  shape.resize(std::max(value.rank(), rank - checked_axis(call.integer("axis", 0), rank)), 1);
  return reshaped(value, shape);
}

template <Op Operation>
void unary(Call& call) {
  call.give(call.builder.map(Operation, {call.input(0)}));
}

template <Op Operation>
void binary(Call& call) {
  const OnnxType type = call.symbol(0).type;
  TensorView result = call.builder.map(Operation, {call.input(0), second_operand(call)});
  if (element_type(type).is_integer()) result = call.builder.map(Op::Truncate, {result});
  call.give_number(result, type);
}

template <Op Operation>
TensorView fold_inputs(Call& call) {
  TensorView result = call.input(0);
  for (int i = 1; i < call.inputs.size(); ++i) {
    result = call.builder.map(Operation, {result, call.input(i)});
  }
  return result;
}

template <Op Operation>
void variadic(Call& call) {
  call.give(fold_inputs<Operation>(call));
}

template <Op Operation, bool Swapped>
void compare(Call& call) {
  std::vector operands{call.input(0), second_operand(call)};
  if (Swapped) std::swap(operands[0], operands[1]);
  call.give(call.builder.map(Operation, operands), OnnxType::Bool);
}

TensorView is_zero(ProgramBuilder& builder, const TensorView& value) {
  return builder.map(Op::Equal, value, 0);
}

TensorView logical_not(ProgramBuilder& builder, const TensorView& truth) {
  return builder.map(Op::Less, truth, 1);
}

TensorView clamped(ProgramBuilder& builder, const TensorView& value, Range range) {
  return builder.map(Op::Min, builder.map(Op::Max, value, range.low), range.high);
}

void clip(Call& call) {
  const float low = call.has_input(1) ? call.scalar_input(1) : call.number("min", -kInfinity);
  const float high = call.has_input(2) ? call.scalar_input(2) : call.number("max", kInfinity);
  call.give(clamped(call.builder, call.input(0), {low, high}));
}

void leaky(Call& call, const TensorView& slope) {
  ProgramBuilder& builder = call.builder;
  const TensorView below = builder.map(Op::Mul, {builder.map(Op::Min, call.input(0), 0), slope});
  call.give(builder.map(Op::Add, {builder.map(Op::Max, call.input(0), 0), below}));
}

void hard_sigmoid(Call& call) {
  const TensorView scaled = call.builder.map(Op::Mul, call.input(0), call.number("alpha", 0.2F));
  const TensorView line = call.builder.map(Op::Add, scaled, call.number("beta", 0.5F));
  call.give(clamped(call.builder, line, {0, 1}));
}

void modulo(Call& call) {
  if (!element_type(call.symbol(0).type).is_integer()) fail("it is supported on integers only");
  ProgramBuilder& builder = call.builder;
  const TensorView ratio = builder.map(Op::Div, {call.input(0), call.input(1)});
  const TensorView whole =
      builder.map(call.integer("fmod", 0) != 0 ? Op::Truncate : Op::Floor, {ratio});
  const TensorView multiple = builder.map(Op::Mul, {whole, call.input(1)});
  if (const Range range = builder.bounds(multiple); is_wide(range.low) || is_wide(range.high)) {
    fail("its operands are too near 2^24 for an exact remainder; keep them below 2^23");
  }
  call.give_number(builder.map(Op::Sub, {call.input(0), multiple}), call.symbol(0).type);
}

// 1 for each element of a constant that is neither 0 nor a power of two, else 0.
TensorView has_several_bits(ProgramBuilder& builder, const TensorView& constant) {
  std::vector<float> flags;
  for (const float value : builder.values(constant))
    flags.push_back(spread_of({&value, 1}).width() > 1 ? 1 : 0);
  return builder.constant(constant.shape, std::move(flags));
}

void batch_normalization(Call& call) {
  if (call.integer("training_mode", 0) != 0 || call.node.outputs.size() > 1) {
    fail("it is in training mode; export the model after model.eval()");
  }
  ProgramBuilder& builder = call.builder;
  const TensorView& data = call.input(0);
  const auto parameter = [&](int index) {
    const TensorView& value = call.constant_input(index);
    return call.integer("spatial", 1) == 0 && value.rank() > 1 ? value : along_axis(value, data, 1);
  };
  const TensorView variance = builder.map(Op::Add, parameter(4), call.number("epsilon", 1e-5F));
  const TensorView inverse =
      builder.map(Op::Div, {builder.scalar(1), builder.map(Op::Sqrt, {variance})});
  const TensorView scale = builder.map(Op::Mul, {inverse, parameter(1)});
  const TensorView centre = builder.map(Op::Mul, {parameter(3), scale});
  const TensorView shift = builder.map(Op::Sub, {parameter(2), centre});
  const TensorView magnitude =
      builder.map(Op::Add, {builder.map(Op::Abs, {parameter(2)}), builder.map(Op::Abs, {centre})});
  // With powers of two for factors, and a mean or a bias of 0, every formula rounds alike.
  const TensorView rounds = builder.map(
      Op::Max,
      {builder.map(Op::Max,
                   {has_several_bits(builder, variance), has_several_bits(builder, scale)}),
       builder.map(
           Op::Max,
           {has_several_bits(builder, inverse),
            builder.map(Op::Abs, {builder.map(Op::Sign,
                                              {builder.map(Op::Mul, {parameter(2), centre})})})})});
  const TensorView doubt =
      builder.map(Op::Mul, {rounds, builder.map(Op::Max, magnitude, 0x1p-126F)});
  call.give(builder.map(Op::Shift, {builder.map(Op::Mul, {data, scale}), shift, doubt}));
}

void cast_to(Call& call, OnnxType code) {
  const OnnxElement& type = element_type(code);
  Symbol source = call.symbol(0);
  if (!type.is_integer() && code != OnnxType::Float) {
    fail("it casts to {}; export the model in float32", type.name);
  }
  if (code == source.type || code == OnnxType::Float ||
      (names_class(source.head) && type.bits >= 32)) {
    source.type = code;
    if (code == OnnxType::Float) source.wide.reset();
    call.outputs.push_back(source);
  } else if (code == OnnxType::Bool) {
    call.give(logical_not(call.builder, is_zero(call.builder, call.input(0))), code);
  } else {
    call.give_number(call.builder.map(Op::Truncate, {call.input(0)}), code);
  }
}

// The scale (input 1) or zero point (input 2) of QuantizeLinear and DequantizeLinear.
TensorView quantizer_parameter(Call& call, int index) {
  if (call.integer("block_size", 0) != 0) fail("blocked quantization is not supported");
  if (index == 2 && !call.has_input(index)) return call.builder.scalar(0);
  return along_axis(call.constant_input(index), call.input(0), call.integer("axis", 1));
}

void quantize_linear(Call& call) {
  ProgramBuilder& builder = call.builder;
  const auto stated = static_cast<OnnxType>(call.integer("output_dtype", 0));
  const OnnxType type = call.has_input(2)      ? call.symbol(2).type
                        : stated != OnnxType{} ? stated
                                               : OnnxType::UInt8;
  if (!element_type(type).is_integer()) fail("it must quantize to an integer type");
  const TensorView steps = builder.map(Op::Div, {call.input(0), quantizer_parameter(call, 1)});
  const TensorView level =
      builder.map(Op::Add, {builder.map(Op::Round, {steps}), quantizer_parameter(call, 2)});
  call.give(clamped(builder, level, element_type(type).integers()), type);
}

void dequantize_linear(Call& call) {
  const TensorView steps = call.builder.map(Op::Sub, {call.input(0), quantizer_parameter(call, 2)});
  call.give(call.builder.map(Op::Mul, {steps, quantizer_parameter(call, 1)}), OnnxType::Float);
}

void logarithm(Call& call) {
  if (call.symbol(0).head != Head::Softmax) return unary<Op::Log>(call);
  call.outputs.push_back({.value = call.symbol(0).value, .head = Head::LogSoftmax});
}

// Choosing rounds nothing, so it may be done in float64 ahead of a Cast, as PyTorch 1 exports it.
void where(Call& call) {
  const auto choice = [&](int index) {
    const Symbol& symbol = call.symbol(index);
    return symbol.type == OnnxType::Double ? symbol.value : call.input(index);
  };
  call.give(call.builder.map(Op::Where, {call.input(0), choice(1), choice(2)}),
            call.symbol(1).type);
}

// Old exporters state the exponent in float64. One as short as 0.5 or 2 has lost nothing.
void power_operator(Call& call) {
  const Symbol& exponent = call.symbol(1);
  const bool is_short = exponent.type == OnnxType::Double &&
                        call.symbol(0).type == OnnxType::Float &&
                        call.builder.is_constant(exponent.value) &&
                        spread_of(call.builder.values(exponent.value)).width() < 256;
  if (!is_short) return binary<Op::Pow>(call);
  call.give(call.builder.map(Op::Pow, {call.input(0), exponent.value}));
}

void softsign(Call& call) {
  const TensorView size = call.builder.map(Op::Add, call.builder.map(Op::Abs, {call.input(0)}), 1);
  call.give(call.builder.map(Op::Div, {call.input(0), size}));
}

}  // namespace

OperatorTable elementwise_operators() {
  return {
      {"Abs", unary<Op::Abs>},
      {"Add", binary<Op::Add>},
      {"And", variadic<Op::Min>},
      {"BatchNormalization", batch_normalization},
      {"Cast", [](Call& call) { cast_to(call, static_cast<OnnxType>(call.integer("to", 0))); }},
      {"CastLike", [](Call& call) { cast_to(call, call.symbol(1).type); }},
      {"Ceil", unary<Op::Ceil>},
      {"Clip", clip},
      {"DequantizeLinear", dequantize_linear},
      {"Div", binary<Op::Div>},
      {"Equal", compare<Op::Equal, false>},
      {"Exp", unary<Op::Exp>},
      {"Floor", unary<Op::Floor>},
      {"Greater", compare<Op::Less, true>},
      {"GreaterOrEqual", compare<Op::LessOrEqual, true>},
      {"HardSigmoid", hard_sigmoid},
      {"LeakyRelu",
       [](Call& call) { leaky(call, call.builder.scalar(call.number("alpha", 0.01F))); }},
      {"Less", compare<Op::Less, false>},
      {"LessOrEqual", compare<Op::LessOrEqual, false>},
      {"Log", logarithm},
      {"Max", variadic<Op::Max>},
      {"Min", variadic<Op::Min>},
      {"Mod", modulo},
      {"Mul", binary<Op::Mul>},
      {"Neg",
       [](Call& call) {
         call.give_number(call.builder.map(Op::Mul, call.input(0), -1), call.symbol(0).type);
       }},
      {"Not", [](Call& call) { call.give(logical_not(call.builder, call.input(0))); }},
      {"Or", variadic<Op::Max>},
      {"PRelu", [](Call& call) { leaky(call, call.constant_input(1)); }},
      {"Pow", power_operator},
      {"QuantizeLinear", quantize_linear},
      {"Reciprocal",
       [](Call& call) {
         call.give(call.builder.map(Op::Div, {call.builder.scalar(1), call.input(0)}));
       }},
      {"Relu", [](Call& call) { call.give(call.builder.map(Op::Max, call.input(0), 0)); }},
      {"Round", unary<Op::Round>},
      {"Sigmoid", unary<Op::Sigmoid>},
      {"Sign", unary<Op::Sign>},
      {"Softsign", softsign},
      {"Sqrt", unary<Op::Sqrt>},
      {"Sub", binary<Op::Sub>},
      {"Sum", variadic<Op::Add>},
      {"Tanh", unary<Op::Tanh>},
      {"Where", where},
      {"Xor",
       [](Call& call) { call.give(logical_not(call.builder, fold_inputs<Op::Equal>(call))); }},
  };
}

}  // namespace bnn
