// What FINN's hardware operators share with those of QONNX. Pictures here have their channels last.
#pragma once

#include "formats/onnx/operator.hpp"

namespace bnn {

// How many of its channel's thresholds each element has reached.
TensorView count_thresholds(ProgramBuilder& builder, const TensorView& data,
                            const TensorView& table, int axis);

// From 0 and 1 to -1 and 1.
TensorView bits_to_signs(ProgramBuilder& builder, const TensorView& bits);
// From a sum of so many products of signs to the number of positive ones.
TensorView count_matches(ProgramBuilder& builder, const TensorView& sum, std::int64_t terms);

struct ImageWindows {
  Integers kernel, strides, dilations{1, 1};
  Integers pads{0, 0, 0, 0};
  float fill = 0;
};

// The shape (batch, rows, columns, cells of a window, channels).
TensorView image_windows(ProgramBuilder& builder, const TensorView& picture,
                         const ImageWindows& windows);
// Adds an output with each window along the last axis.
void give_columns(Call& call, const TensorView& picture, const ImageWindows& windows);

// A standard operator, whose first `moved` operands and result have their channels last.
TensorView with_channels_last(const Call& call, const std::string& kind,
                              std::vector<TensorView> operands, OnnxAttributes attributes,
                              int moved = 1);

TensorView shift_right(ProgramBuilder& builder, const TensorView& integers, std::int64_t bits);

}  // namespace bnn
