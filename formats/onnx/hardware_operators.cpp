// FINN's hardware operators. Each means what its execute_node computes, in registers of the types
// that its HLS code has. How a layer is folded (PE, SIMD) and buffered changes no value.
#include "formats/onnx/hardware_type.hpp"
#include "formats/onnx/qonnx_operators.hpp"
#include "lib/graph/layout.hpp"

namespace bnn {
namespace {

const TensorView& stream_input(Call& call, int index = 0) {
  return typed_input(call, index, "inputDataType");
}

std::string output_type(const Call& call) { return call.text("outputDataType", "FLOAT32"); }

void give_stored(Call& call, const TensorView& value, const std::string& type) {
  call.give(stored_as_sum(call.builder, value, type), OnnxType::Float);
}

// A stream has no shape but what its reader makes of it.
TensorView as_vectors(const Call& call, const TensorView& stream, std::int64_t length) {
  Shape shape = call.integers("numInputVectors", {1});
  shape.push_back(length);
  return reshaped(stream, shape);
}

const TensorView& picture_input(Call& call, const std::string& attribute = "inputDataType") {
  const TensorView& picture = typed_input(call, 0, attribute);
  if (picture.rank() != 4)
    fail("it needs four dimensions, not the shape {}", shape_label(picture.shape));
  return picture;
}

void give_level(Call& call, const TensorView& level) {
  if (output_type(call) != "BIPOLAR") return give_stored(call, level, output_type(call));
  call.give(bits_to_signs(call.builder, stored_as(call.builder, level, "BINARY")), OnnxType::Float);
}

void give_thresholded(Call& call, const TensorView& data, const TensorView& table, float bias) {
  give_level(call,
             call.builder.map(Op::Add, count_thresholds(call.builder, data, table, -1), bias));
}

void thresholding(Call& call) {
  TensorView data = stream_input(call);
  // The HLS code compares in the thresholds' type.
  if (call.node.kind.ends_with("_hls") || call.node.kind.ends_with("_Batch")) {
    data = stored_as(call.builder, data, call.text("weightDataType", "FLOAT32"));
  }
  give_thresholded(call, data, call.constant_input(1), call.integer("ActVal", 0));
}

// The rest of an MVAU or VVAU, around `product`, which sums so many terms.
template <typename Product>
void accumulate_and_activate(Call& call, std::int64_t terms, Product product) {
  ProgramBuilder& builder = call.builder;
  TensorView data = stream_input(call), weights = call.constant_input(1);
  require_type(call, weights, call.text("weightDataType", "FLOAT32"), "weights");
  const bool is_xnor = call.integer("binaryXnorMode", 0) != 0;
  if (is_xnor) {
    require_type(call, data, "BINARY", "input");
    require_type(call, weights, "BINARY", "weights");
    data = bits_to_signs(builder, data);
    weights = bits_to_signs(builder, weights);
  }
  TensorView sums = product(data, weights);
  if (is_xnor || (call.text("inputDataType", "") == "BIPOLAR" &&
                  call.text("weightDataType", "") == "BIPOLAR")) {
    sums = count_matches(builder, sums, terms);
  }
  if (call.integer("noActivation", 0) != 0) return give_stored(call, sums, output_type(call));
  const std::string accumulator = call.text("accDataType", "INT32");
  if (call.has("accDataType"))
    require_type(call, call.constant_input(2), accumulator, "thresholds");
  give_thresholded(call, stored_as(builder, sums, accumulator), call.constant_input(2),
                   output_type(call) == "BIPOLAR" ? 0 : call.integer("ActVal", 0));
}

void matrix_vector(Call& call) {
  const std::int64_t width = call.integer("MW", 0);
  accumulate_and_activate(call, width, [&](const TensorView& data, const TensorView& weights) {
    return matrix_product(call.builder, as_vectors(call, data, width),
                          reshaped(weights, {width, call.integer("MH", 0)}));
  });
}

// A depthwise convolution, on windows.
void vector_vector(Call& call) {
  ProgramBuilder& builder = call.builder;
  const Integers size = call.repeated("Dim", 2, 0);
  const std::int64_t cells = element_count(call.repeated("Kernel", 2, 0)),
                     channels = call.integer("Channels", 0);
  // Any other stream comes as the hardware reads it: the whole window for PE channels at a time.
  const std::int64_t lanes = call.symbol(0).holds_windows ? channels : call.integer("PE", 0);
  if (lanes < 1 || channels < 1) fail("its Channels and PE must be positive");
  accumulate_and_activate(call, cells, [&](const TensorView& data, const TensorView& weights) {
    const std::int64_t places = element_count(size);
    const TensorView by_channel =
        transpose(builder, reshaped(data, {places, channels / lanes, cells, lanes}), {1, 3, 0, 2});
    const TensorView sums =
        builder.sum(by_channel, reshaped(weights, {channels, cells}),
                    {.patches = row_patches(builder, by_channel, static_cast<int>(cells)),
                     .groups = static_cast<int>(channels)},
                    {channels, 1, size[0], size[1]});
    return transpose(builder, sums, {1, 2, 3, 0});
  });
}

void window_generator(Call& call) {
  const Integers size = call.repeated("IFMDim", 2, 0);
  give_columns(call,
               reshaped(stream_input(call), {1, size[0], size[1], call.integer("IFMChannels", 0)}),
               {call.repeated("ConvKernelDim", 2, 0), call.repeated("Stride", 2, 1),
                call.repeated("Dilation", 2, 1)});
}

void down_sampler(Call& call) {
  give_columns(call, picture_input(call), {{1, 1}, call.repeated("Stride", 2, 2)});
}

const TensorView& paddable_input(Call& call) {
  if (call.text("inputDataType", "") == "BIPOLAR")
    fail("it pads with 0, which is no BIPOLAR value");
  return picture_input(call);
}

void pad_picture(Call& call) {
  Integers pads = call.repeated("Padding", 4, 1);
  // Before FINN 0.9 only the total along an axis counted, and before 0.6 it was all that was
  // stated.
  const bool is_total = call.has("Padding") &&
                        std::holds_alternative<std::int64_t>(call.node.attributes.at("Padding"));
  Integers even(4);
  for (const int axis : {0, 1}) {
    const std::int64_t total = pads[axis] + (is_total ? 0 : pads[axis + 2]);
    even[axis] = (total + (call.integer("PaddingStyle", 2) == 2 ? 1 : 0)) / 2;
    even[axis + 2] = total - even[axis];
  }
  if (is_total || call.has("PaddingStyle")) pads = even;
  if (call.node.kind.ends_with("_Batch") && pads != even) {
    fail(
        "FINN 0.8 and 0.9 place this uneven padding differently; convert the model with a later "
        "FINN");
  }
  call.give(call.standard("Pad", {paddable_input(call)},
                          {{"pads", Integers{0, pads[0], pads[1], 0, 0, pads[2], pads[3], 0}}})
                .value);
}

// Each pixel takes `factors` cells: copies of it, or zeros up to the next pixel.
void spread_pixels(Call& call, const TensorView& picture, const Integers& factors,
                   bool with_zeros) {
  std::vector<Indices> positions = all_positions(picture);
  for (const int axis : {0, 1}) {
    const std::int64_t factor = factors[axis];
    if (factor < 1 || picture.size() == 0) fail("it must enlarge its picture by a whole factor");
    Indices& cells = positions[axis + 1];
    cells.resize(call.builder.reserve({picture.shape[axis + 1], factor}) -
                 (with_zeros ? factor - 1 : 0));
    for (int i = 0; i < cells.size(); ++i)
      cells[i] = with_zeros && i % factor != 0 ? kNoCell : i / factor;
  }
  call.give(select(call.builder, picture, positions,
                   with_zeros ? std::optional(call.builder.scalar(0)) : std::nullopt));
}

void upsample(Call& call) {
  const TensorView& picture = picture_input(call);
  const auto factor = [&](int axis, const std::string& attribute) -> std::int64_t {
    const std::int64_t from = picture.shape[axis];
    const bool is_line = axis == 2 && from == 1 && picture.shape[1] > 1;
    const std::int64_t to = call.integer(attribute, is_line ? 1 : call.integer("OFMDim", 0));
    return from > 0 && to % from == 0 ? to / from : 0;
  };
  spread_pixels(call, picture, {factor(1, "HO"), factor(2, "WO")}, false);
}

void pool_windows(Call& call) {
  const TensorView& data = picture_input(call, "InputDataType");
  const std::int64_t cells = element_count(call.repeated("KernelSize", 2, 0));
  const TensorView windows = reshaped(
      data, {data.shape[0], data.shape[1], data.shape[2], cells, call.integer("Channels", 0)});
  const std::string function = call.text("Function", ""),
                    type = call.text("OutputDataType", "FLOAT32");
  const OnnxAttributes over_cells{{"axes", Integers{3}}, {"keepdims", 0L}};
  if (function == "MaxPool")
    return give_stored(call, call.standard("ReduceMax", {windows}, over_cells).value, type);
  if (function != "QuantAvgPool") fail("its Function '{}' is not supported", function);
  const std::optional<HardwareType> input = hardware_type(call.text("InputDataType", "FLOAT32"));
  const std::string accumulator = fmt::format("{}INT{}", input && input->values.low >= 0 ? "U" : "",
                                              call.integer("AccumBits", 0));
  const TensorView sums = stored_as_sum(
      call.builder, call.standard("ReduceSum", {windows}, over_cells).value, accumulator);
  give_stored(call, shift_right(call.builder, sums, call.integer("Size", 1)), type);
}

void streaming_max_pool(Call& call) {
  const Integers kernel = call.repeated("PoolDim", 2, 0);
  call.give(with_channels_last(
      call, "MaxPool", {picture_input(call, "dataType")},
      {{"kernel_shape", kernel}, {"strides", kernel}, {"ceil_mode", call.integer("CeilMode", 0)}}));
}

void global_sum(Call& call) {
  call.give(call.standard("ReduceSum", {picture_input(call)}, {{"axes", Integers{1, 2}}}).value);
}

void label_select(Call& call) {
  if (call.integer("K", 0) != 1)
    fail("only the single largest entry is supported; set K to 1 or export the scores");
  const TensorView scores = reshaped(stream_input(call), {1, call.integer("Labels", 0)});
  require_type(call, call.builder.scalar(scores.size() - 1),
               output_type(call).empty() ? "FLOAT32" : output_type(call), "last class");
  call.outputs.push_back(call.standard("ArgMax", {scores}, {{"axis", 1L}}));
}

void channelwise(Call& call) {
  const std::string function = call.text("Func", "cmp_le");
  const bool compares = function == "cmp_le" || function == "cmp_ge";
  if (function != "add" && function != "mul" && !compares)
    fail("its Func '{}' is not supported", function);
  const TensorView& data = stream_input(call);
  const std::string parameter_type = call.text("paramDataType", "FLOAT32");
  const TensorView parameters = along_axis(call.constant_input(1), data, -1);
  require_type(call, parameters, parameter_type, "parameters");
  if (!compares) {
    return give_stored(call,
                       call.builder.map(function == "add" ? Op::Add : Op::Mul, {data, parameters}),
                       output_type(call));
  }
  // Only the HLS code has these. It puts the parameter first, and gives each the other's type.
  std::vector operands{stored_as(call.builder, parameters, call.text("inputDataType", "FLOAT32")),
                       stored_as(call.builder, data, parameter_type)};
  if (function == "cmp_ge") std::swap(operands[0], operands[1]);
  give_level(call, call.builder.map(Op::LessOrEqual, operands));
}

// FINN gives these a result type that holds any result.
void add_streams(Call& call) {
  call.give(call.builder.map(Op::Add, {stream_input(call, 0), stream_input(call, 1)}));
}

void combine_streams(Call& call) {
  const std::string operation = call.text("eltwiseOp", "");
  if (operation != "Add" && operation != "Sub" && operation != "AbsDiff")
    fail("its eltwiseOp '{}' is not supported", operation);
  const TensorView result = call.builder.map(
      operation == "Add" ? Op::Add : Op::Sub,
      {typed_input(call, 0, "inputDataType0"), typed_input(call, 1, "inputDataType1")});
  call.give(operation == "AbsDiff" ? call.builder.map(Op::Abs, {result}) : result);
}

template <Op Operation>
void typed_binary(Call& call) {
  give_stored(call,
              call.builder.map(Operation, {typed_input(call, 0, "lhs_dtype"),
                                           typed_input(call, 1, "rhs_dtype")}),
              call.text("out_dtype", "FLOAT32"));
}

void concatenate_streams(Call& call) {
  std::vector<TensorView> parts(call.inputs.size());
  for (int i = 0; i < parts.size(); ++i) parts[i] = stream_input(call, i);
  call.give(call.standard("Concat", parts, {{"axis", -1L}}).value);
}

void split_stream(Call& call) {
  stream_input(call);
  call.node.attributes["split"] = call.integers("ChannelsPerStream", {});
  call.node.attributes["axis"] = -1L;
  layout_operators().at("Split")(call);
}

// Copies a stream, or a class, to each output.
void forward_stream(Call& call) {
  if (call.symbol(0).head == Head::Logits)
    typed_input(call, 0, call.has("dataType") ? "dataType" : "inputDataType");
  call.outputs.assign(call.node.outputs.size(), call.symbol(0));
}

void reshape_stream(Call& call) {
  call.give(reshaped(typed_input(call, 0, "dtype"), call.integers("out_shape", {})));
}

}  // namespace

OperatorTable hardware_operators() {
  return {
      {"AddStreams", add_streams},
      {"ChannelwiseOp", channelwise},
      {"CheckSum", shape_operators().at("Identity")},
      {"ConvolutionInputGenerator", window_generator},
      {"ConvolutionInputGenerator1D", window_generator},
      {"DownSampler", down_sampler},
      {"DuplicateStreams", forward_stream},
      {"ElementwiseAdd", typed_binary<Op::Add>},
      {"ElementwiseMul", typed_binary<Op::Mul>},
      {"ElementwiseSub", typed_binary<Op::Sub>},
      {"FMPadding", pad_picture},
      {"FMPadding_Pixel",
       [](Call& call) {
         spread_pixels(call, paddable_input(call), call.repeated("Stride", 2, 0), true);
       }},
      {"GlobalAccPool", global_sum},
      {"IODMA", forward_stream},
      {"LabelSelect", label_select},
      {"MVAU", matrix_vector},
      {"MatrixVectorActivation", matrix_vector},
      {"Pool", pool_windows},
      {"Reshape", reshape_stream},
      {"StreamingConcat", concatenate_streams},
      {"StreamingDataWidthConverter", forward_stream},
      {"StreamingEltwise", combine_streams},
      {"StreamingFCLayer", matrix_vector},
      {"StreamingFIFO", forward_stream},
      {"StreamingMaxPool", streaming_max_pool},
      {"StreamingSplit", split_stream},
      {"TLastMarker", forward_stream},
      {"Thresholding", thresholding},
      {"UpsampleNearestNeighbour", upsample},
      {"VVAU", vector_vector},
      {"VectorVectorActivation", vector_vector},
      {"Vector_Vector_Activate", vector_vector},
  };
}

}  // namespace bnn
