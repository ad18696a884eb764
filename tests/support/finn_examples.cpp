#include "tests/support/finn_examples.hpp"

namespace bnn::test {
namespace {

using Ints = std::vector<std::int64_t>;

OnnxTensor one_number(float value) { return {{}, {value}}; }

OnnxChain general(Shape shape, const std::string& kind, OnnxAttributes attributes,
                  const std::vector<OnnxTensor>& constants = {}) {
  return OnnxChain(std::move(shape))
      .then(kind, constants, std::move(attributes), "qonnx.custom_op.general");
}

OnnxChain hardware(OnnxChain chain, const std::string& kind, OnnxAttributes attributes,
                   const std::vector<OnnxTensor>& constants = {}) {
  attributes.emplace("inputDataType", "UINT4");
  return chain.then(kind, constants, std::move(attributes), kHardwareDomain);
}

OnnxChain hardware(Shape shape, const std::string& kind, OnnxAttributes attributes,
                   const std::vector<OnnxTensor>& constants = {}) {
  return hardware(OnnxChain(std::move(shape)), kind, std::move(attributes), constants);
}

// Of the input and three times the input.
OnnxChain two_streams(const std::string& kind, OnnxAttributes attributes) {
  OnnxChain chain = hardware(Shape{1, 2}, "DuplicateStreams_Batch", {});
  const std::string copy = chain.onnx.next_output();
  chain = hardware(chain, "ChannelwiseOp", {{"Func", "mul"}, {"outputDataType", "UINT8"}},
                   {one_number(3)});
  chain.last = chain.onnx.node(kind, {copy, chain.last}, std::move(attributes), kHardwareDomain);
  return chain;
}

std::vector<FinnExample> qonnx_examples() {
  const OnnxTensor one = one_number(1), zero = one_number(0), two = one_number(2),
                   four = one_number(4);
  const auto channels_last = [](const std::string& kind, const std::vector<OnnxTensor>& constants,
                                OnnxAttributes attributes) {
    return OnnxChain({1, 1, 3, 2})
        .then(kind, constants, std::move(attributes), "qonnx.custom_op.channels_last");
  };
  return {
      {general({1, 1, 2, 2}, "Im2Col",
               {{"kernel_size", Ints{1, 2}},
                {"stride", Ints{1, 1}},
                {"pad_amount", Ints{0, 1, 0, 0}},
                {"pad_value", -1L}}),
       {-1, -1, 1, 2, 1, 2, 3, 4}},
      {general({1, 3, 3, 1}, "Im2Col",
               {{"kernel_size", 2L}, {"stride", 1L}, {"dilations", Ints{2, 1}}}),
       {1, 2, 7, 8, 2, 3, 8, 9}},
      {general({1, 4}, "Trunc", {}, {one, zero, four, two}), {0, 1, 1, 3}, {3, 4, 7, 15}},
      {general({1, 4}, "Trunc", {{"rounding_mode", "ROUND"}}, {one, zero, four, four, two}),
       {0, 4, 4, -8},
       {2, 3, 7, -15}},
      {general({1, 1, 2, 3}, "QuantAvgPool2d",
               {{"kernel", 2L}, {"stride", 1L}, {"ibits", 3L}, {"obits", 2L}}),
       {1, 2}},
      {general(
           {1, 2, 2, 2}, "QuantAvgPool2d",
           {{"kernel", 2L}, {"stride", 2L}, {"ibits", 4L}, {"obits", 4L}, {"data_layout", "NHWC"}}),
       {4, 5}},
      {channels_last("Conv", {{{1, 1, 2, 2}, {1, 0, 0, -2}}}, {}), {-7, -9}},
      {channels_last("MaxPool", {}, {{"kernel_shape", Ints{1, 2}}}), {3, 4, 5, 6}},
      {channels_last("BatchNormalization",
                     {{{2}, {1, -2}}, {{2}, {0, 0}}, {{2}, {1, 0}}, {{2}, {1, 1}}},
                     {{"epsilon", 0.0F}}),
       {0, -4, 2, -8, 4, -12}},
  };
}

std::vector<FinnExample> compute_examples() {
  const OnnxTensor signs{{3, 2}, {1, -1, 1, 1, 1, -1}}, bits{{3, 2}, {1, 0, 1, 1, 1, 0}};
  const auto unit = [](const std::string& kind, OnnxAttributes attributes,
                       const std::vector<OnnxTensor>& constants) {
    attributes.insert({{"MW", 3L}, {"MH", 2L}});
    return hardware(Shape{1, 3}, kind, attributes, constants);
  };
  const OnnxAttributes depthwise{{"Dim", Ints{1, 1}},
                                 {"Kernel", Ints{1, 2}},
                                 {"Channels", 2L},
                                 {"PE", 1L},
                                 {"noActivation", 1L}};
  const OnnxTensor kernels{{2, 1, 1, 2}, {1, 2, 1, -1}};
  const OnnxChain windows =
      hardware(Shape{1, 1, 2, 2}, "ConvolutionInputGenerator_rtl",
               {{"IFMDim", Ints{1, 2}}, {"IFMChannels", 2L}, {"ConvKernelDim", Ints{1, 2}}});
  const auto pool = [&](const char* function, std::int64_t accumulator_bits) {
    return hardware(windows, "Pool_Batch",
                    {{"Function", function},
                     {"KernelSize", Ints{1, 2}},
                     {"Channels", 2L},
                     {"InputDataType", "UINT4"},
                     {"AccumBits", accumulator_bits},
                     {"Size", 1L}});
  };
  return {
      {unit("MVAU", {{"noActivation", 1L}, {"outputDataType", "INT8"}}, {signs}), {6, -2}},
      {unit("MVAU_hls", {{"noActivation", 1L}, {"outputDataType", "INT3"}}, {signs}), {-2, -2}},
      {unit("MatrixVectorActivation", {{"ActVal", -1L}, {"outputDataType", "INT2"}},
            {signs, {{2, 2}, {0, 6, -1, 0}}}),
       {1, -1}},
      {unit("MVAU", {{"accDataType", "INT3"}, {"outputDataType", "BIPOLAR"}},
            {signs, {{2, 1}, {0, -2}}}),
       {-1, 1}},
      {unit("StreamingFCLayer_Batch",
            {{"noActivation", 1L}, {"binaryXnorMode", 1L}, {"inputDataType", "BINARY"}}, {bits}),
       {2, 0},
       {1, 0, 1}},
      {unit("MVAU_rtl",
            {{"noActivation", 1L}, {"inputDataType", "BIPOLAR"}, {"weightDataType", "BIPOLAR"}},
            {signs}),
       {2, 0},
       {1, -1, 1}},
      {hardware(windows, "VVAU", depthwise, {kernels}), {7, -2}},
      {hardware(Shape{1, 1, 1, 4}, "VectorVectorActivation", depthwise, {kernels}), {5, -1}},
      {pool("MaxPool", 0), {3, 4}},
      {pool("QuantAvgPool", 5), {2, 3}},
      {pool("QuantAvgPool", 2), {0, 1}},
      {hardware(Shape{1, 1, 2, 2}, "Thresholding_Batch",
                {{"ActVal", -2L}, {"outputDataType", "INT2"}}, {{{2, 2}, {1, 3, 3, 9}}}),
       {-1, -2, 0, -1}},
      {hardware(Shape{1, 3}, "Thresholding_hls",
                {{"weightDataType", "UINT1"}, {"outputDataType", "BIPOLAR"}}, {{{1, 1}, {1}}}),
       {1, -1, 1}},
      {hardware(Shape{1, 2}, "ChannelwiseOp_Batch", {{"Func", "add"}, {"outputDataType", "UINT4"}},
                {{{2}, {3, 15}}}),
       {4, 1}},
      {hardware(Shape{1, 3}, "ChannelwiseOp", {{"outputDataType", "BIPOLAR"}}, {one_number(2)}),
       {-1, 1, 1}},
      {hardware(Shape{1, 3}, "ChannelwiseOp_hls", {{"Func", "cmp_ge"}, {"paramDataType", "UINT1"}},
                {{{3}, {0, 0, 1}}}),
       {0, 1, 1}},
      {hardware(Shape{1, 3}, "LabelSelect", {{"K", 1L}, {"Labels", 3L}}), {1}, {1, 5, 5}},
      {hardware(Shape{1, 2, 1, 2}, "GlobalAccPool", {}), {4, 6}},
      {hardware(Shape{1, 1, 3, 1}, "StreamingMaxPool_Batch",
                {{"PoolDim", Ints{1, 2}}, {"CeilMode", 1L}}),
       {2, 3}},
      {two_streams("AddStreams", {{"inputDataType", "UINT8"}}), {4, 8}},
      {two_streams("StreamingEltwise", {{"eltwiseOp", "Sub"}}), {-2, -4}},
      {two_streams("ElementwiseAdd", {{"out_dtype", "INT4"}}), {4, -8}},
  };
}

std::vector<FinnExample> layout_examples() {
  OnnxChain split = hardware(Shape{1, 3}, "StreamingSplit", {{"ChannelsPerStream", Ints{1, 2}}});
  split.last = split.onnx.next_output();
  return {
      {hardware(Shape{1, 1, 2, 1}, "FMPadding_rtl", {{"Padding", Ints{0, 0, 1, 1}}}),
       {1, 2, 0, 0, 0, 0}},
      {hardware(Shape{1, 1, 1, 1}, "FMPadding_Batch", {{"Padding", 1L}}), {0, 0, 0, 1}},
      {hardware(Shape{1, 1, 2, 1}, "FMPadding_Pixel", {{"Stride", Ints{2, 2}}}), {1, 0, 2}},
      {hardware(Shape{1, 3, 3, 1}, "DownSampler", {{"Stride", 2L}}), {1, 3, 7, 9}},
      {hardware(Shape{1, 2, 1, 1}, "UpsampleNearestNeighbour", {{"OFMDim", 4L}}), {1, 1, 2, 2}},
      {hardware(hardware(Shape{1, 2}, "StreamingFIFO_rtl", {}), "StreamingDataWidthConverter_Batch",
                {}),
       {1, 2}},
      {two_streams("StreamingConcat", {}), {1, 2, 3, 6}},
      {split, {2, 3}},
  };
}

}  // namespace

std::vector<FinnExample> finn_examples() {
  std::vector<FinnExample> all;
  for (const auto& some : {qonnx_examples(), compute_examples(), layout_examples()}) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

}  // namespace bnn::test
