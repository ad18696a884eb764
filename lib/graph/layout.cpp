#include "lib/graph/layout.hpp"

#include "lib/base/error.hpp"

namespace bnn {
namespace {

Shape strides_of(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (int axis = static_cast<int>(shape.size()) - 1; axis > 0; --axis) {
    strides[axis - 1] = strides[axis] * shape[axis];
  }
  return strides;
}

// Every sum of one offset from each list, in row-major order.
Indices combine_offsets(const std::vector<Indices>& offsets) {
  Indices indices{0};
  for (const Indices& inner : offsets) {
    Indices longer(indices.size() * inner.size());
    auto next = longer.begin();
    for (const int outer : indices) {
      for (const int offset : inner) {
        *next++ = outer == kNoCell || offset == kNoCell ? kNoCell : outer + offset;
      }
    }
    indices = std::move(longer);
  }
  return indices;
}

TensorView gather_offsets(ProgramBuilder& builder, const TensorView& value,
                          const std::vector<Indices>& offsets,
                          const std::optional<TensorView>& fill = std::nullopt) {
  Shape shape;
  for (const Indices& along : offsets) shape.push_back(along.size());
  const int size = value.size();
  if (builder.reserve(shape) == 0) return builder.constant(shape, {});
  Indices indices = combine_offsets(offsets);
  int in_place = 0;
  while (in_place < indices.size() && indices[in_place] == in_place) ++in_place;
  if (in_place == size && indices.size() == size) return reshaped(value, shape);
  if (!fill) return builder.gather({value}, std::move(indices), shape);
  std::replace(indices.begin(), indices.end(), kNoCell, size);
  return builder.gather({value, *fill}, std::move(indices), shape);
}

}  // namespace

Indices progression(std::int64_t start, std::int64_t count, std::int64_t step) {
  Indices positions(element_count({count}));
  for (std::int64_t i = 0; i < count; ++i) positions[i] = start + i * step;
  return positions;
}

std::vector<Indices> all_positions(const TensorView& value) {
  std::vector<Indices> positions;
  positions.reserve(value.rank());
  for (const std::int64_t size : value.shape) positions.push_back(progression(0, size));
  return positions;
}

TensorView select(ProgramBuilder& builder, const TensorView& value,
                  const std::vector<Indices>& positions, const std::optional<TensorView>& fill) {
  const Shape strides = strides_of(value.shape);
  std::vector<Indices> offsets = positions;
  for (int axis = 0; axis < value.rank(); ++axis) {
    builder.reserve({value.shape[axis]});
    for (std::int32_t& position : offsets[axis]) {
      if (position == kNoCell && fill) continue;
      invariant(position >= 0 && position < value.shape[axis]);
      position *= strides[axis];
    }
  }
  return gather_offsets(builder, value, offsets, fill);
}

TensorView select_along(ProgramBuilder& builder, const TensorView& value, int axis,
                        Indices positions) {
  std::vector<Indices> all = all_positions(value);
  all[axis] = std::move(positions);
  return select(builder, value, all);
}

TensorView transpose(ProgramBuilder& builder, const TensorView& value,
                     const std::vector<std::int64_t>& order) {
  const Indices axes = progression(0, value.rank());
  if (!std::is_permutation(order.begin(), order.end(), axes.begin(), axes.end())) {
    fail("its order of dimensions is no permutation for the shape {}", shape_label(value.shape));
  }
  const Shape strides = strides_of(value.shape);
  std::vector<Indices> offsets(order.size());
  for (int axis = 0; axis < order.size(); ++axis) {
    offsets[axis] = progression(0, value.shape[order[axis]], strides[order[axis]]);
  }
  return gather_offsets(builder, value, offsets);
}

TensorView expand(ProgramBuilder& builder, const TensorView& value, const Shape& shape) {
  const Shape target = broadcast_shape(value.shape, shape);
  if (element_count(target) == 0) return builder.constant(target, {});
  Shape own = value.shape;
  own.insert(own.begin(), target.size() - own.size(), 1);
  std::vector<Indices> positions(own.size());
  for (int axis = 0; axis < own.size(); ++axis) {
    positions[axis] = progression(0, target[axis], own[axis] == 1 ? 0 : 1);
  }
  return select(builder, reshaped(value, own), positions);
}

TensorView concatenate(ProgramBuilder& builder, const std::vector<TensorView>& parts, int axis) {
  Shape shape = parts[0].shape;
  shape[axis] = 0;
  for (const TensorView& part : parts) {
    Shape others = part.shape;
    if (others.size() == shape.size()) others[axis] = shape[axis];
    if (others != shape) {
      fail("the shapes {} and {} cannot be joined", shape_label(parts[0].shape),
           shape_label(part.shape));
    }
    shape[axis] += part.shape[axis];
  }
  const int size = builder.reserve(shape);
  if (size == 0) return builder.constant(shape, {});
  const int blocks = element_count({shape.begin(), shape.begin() + axis});
  Indices indices(size);
  int source = 0;
  int start = 0;  // of the part in each block
  for (const TensorView& part : parts) {
    const int length = part.size() / blocks;
    for (int i = 0; i < length * blocks; ++i) {
      indices[i / length * (size / blocks) + start + i % length] = source++;
    }
    start += length;
  }
  return builder.gather(parts, std::move(indices), shape);
}

Patches window_patches(ProgramBuilder& builder, const Shape& shape,
                       const std::vector<Window>& windows, int groups) {
  Shape counts{shape[0] * groups};
  Shape sizes{shape[1] / groups};
  for (const Window& window : windows) {
    counts.push_back(window.count);
    sizes.push_back(window.size);
  }
  Patches patches{.fan_in = element_count(sizes)};
  const int count = element_count(counts);
  patches.cells.reserve(builder.reserve({count, patches.fan_in}));
  const Shape strides = strides_of(shape);
  std::vector<Indices> offsets(sizes.size());
  for (int patch = 0; patch < count; ++patch) {
    int rest = patch;
    for (int axis = windows.size(); axis > 0; --axis) {
      const Window& window = windows[axis - 1];
      const std::int64_t start = rest % window.count * window.stride - window.padding;
      rest /= window.count;
      offsets[axis].clear();
      for (std::int64_t cell = start; offsets[axis].size() < window.size; cell += window.dilation) {
        offsets[axis].push_back(cell < 0 || cell >= shape[axis + 1] ? kNoCell
                                                                    : cell * strides[axis + 1]);
      }
    }
    offsets[0] = progression(rest * sizes[0] * strides[1], sizes[0], strides[1]);
    const Indices cells = combine_offsets(offsets);
    patches.cells.insert(patches.cells.end(), cells.begin(), cells.end());
  }
  return patches;
}

Patches row_patches(ProgramBuilder& builder, const TensorView& value, int length) {
  if (value.size() == 0) fail("it has an empty operand");
  return {length, progression(0, builder.reserve(value.shape))};
}

}  // namespace bnn
