// Operations that only move elements, as index tables, and the windows of convolutions and pools.
#pragma once

#include "lib/graph/builder.hpp"

namespace bnn {

// For each dimension, the positions to take along it. kNoCell takes the scalar `fill`.
TensorView select(ProgramBuilder& builder, const TensorView& value,
                  const std::vector<Indices>& positions,
                  const std::optional<TensorView>& fill = std::nullopt);
TensorView select_along(ProgramBuilder& builder, const TensorView& value, int axis,
                        Indices positions);
std::vector<Indices> all_positions(const TensorView& value);
// The positions start, start + step, ...
Indices progression(std::int64_t start, std::int64_t count, std::int64_t step = 1);

TensorView transpose(ProgramBuilder& builder, const TensorView& value,
                     const std::vector<std::int64_t>& order);
TensorView expand(ProgramBuilder& builder, const TensorView& value, const Shape& shape);
TensorView concatenate(ProgramBuilder& builder, const std::vector<TensorView>& parts, int axis);

// A sliding window along one dimension.
struct Window {
  std::int64_t size = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t padding = 0;  // before the first cell
  std::int64_t count = 0;    // of positions
};

// For a shape (batch, channels, ...): one patch for each sample, group of channels and position.
Patches window_patches(ProgramBuilder& builder, const Shape& shape,
                       const std::vector<Window>& windows, int groups);

// One patch for each run of `length` elements.
Patches row_patches(ProgramBuilder& builder, const TensorView& value, int length);

}  // namespace bnn
