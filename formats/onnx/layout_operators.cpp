// Operators that move elements and compute nothing.
#include "formats/onnx/operator.hpp"
#include "lib/graph/layout.hpp"

namespace bnn {
namespace {

Integers first_axes(std::size_t count) {
  const Indices axes = progression(0, count);
  return {axes.begin(), axes.end()};
}

void transpose_operator(Call& call) {
  const Integers axes = first_axes(call.input(0).rank());
  call.give(
      transpose(call.builder, call.input(0), call.integers("perm", {axes.rbegin(), axes.rend()})));
}

void concat(Call& call) {
  const int axis = checked_axis(call.integer("axis", 1), call.input(0).rank());
  std::vector<TensorView> parts(call.inputs.size());
  for (int i = 0; i < parts.size(); ++i) parts[i] = call.input(i);
  call.give(concatenate(call.builder, parts, axis));
}

void gather_operator(Call& call) {
  const TensorView& data = call.input(0);
  const int axis = checked_axis(call.integer("axis", 0), data.rank());
  const std::int64_t size = data.shape[axis];
  Indices positions;
  for (const std::int64_t index : call.integer_input(1)) {
    if (index < -size || index >= size) fail("index {} is outside a dimension of {}", index, size);
    positions.push_back(index < 0 ? index + size : index);
  }
  Shape shape = data.shape;
  shape.insert(shape.erase(shape.begin() + axis), call.input(1).shape.begin(),
               call.input(1).shape.end());
  call.give(reshaped(select_along(call.builder, data, axis, positions), shape));
}

Indices slice_positions(std::int64_t start, std::int64_t end, std::int64_t step,
                        std::int64_t size) {
  if (step == 0) fail("its step is 0");
  if (size == 0) return {};
  const std::int64_t last = step > 0 ? size : size - 1;
  start = std::clamp<std::int64_t>(start < 0 ? start + size : start, 0, last);
  end = std::clamp<std::int64_t>(end < 0 ? end + size : end, step > 0 ? 0 : -1, last);
  const std::int64_t count = (end - start + step + (step > 0 ? -1 : 1)) / step;
  return progression(start, std::max<std::int64_t>(count, 0), step);
}

void slice(Call& call) {
  const TensorView& data = call.input(0);
  const Integers starts = call.list("starts", 1).value_or(Integers{});
  const Integers ends = call.list("ends", 2).value_or(Integers{});
  const Integers axes = call.list("axes", 3).value_or(first_axes(starts.size()));
  const Integers steps = call.list("steps", 4).value_or(Integers(starts.size(), 1));
  if (ends.size() != starts.size() || axes.size() != starts.size() ||
      steps.size() != starts.size() || axes.size() > data.rank()) {
    fail("its starts, ends, axes and steps do not match");
  }
  std::vector<Indices> positions = all_positions(data);
  for (int i = 0; i < starts.size(); ++i) {
    const int axis = checked_axis(axes[i], data.rank());
    positions[axis] = slice_positions(starts[i], ends[i], steps[i], data.shape[axis]);
  }
  call.give(select(call.builder, data, positions));
}

void split(Call& call) {
  const TensorView& data = call.input(0);
  const int axis = checked_axis(call.integer("axis", 0), data.rank());
  const std::int64_t size = data.shape[axis];
  const std::int64_t count = call.node.outputs.size();
  const std::optional<Integers> lengths = call.list("split", 1);
  if (lengths && lengths->size() != count) fail("it needs one length for each output");
  std::int64_t start = 0;
  for (int part = 0; part < count; ++part) {
    const std::int64_t length =
        lengths ? (*lengths)[part] : std::min((size + count - 1) / count, size - start);
    if (length < 0 || start + length > size) fail("its parts exceed a dimension of {}", size);
    call.give(select_along(call.builder, data, axis, progression(start, length)));
    start += length;
  }
}

// Where a position outside 0..size-1 reads from.
std::int64_t padded_position(std::int64_t position, std::int64_t size, const std::string& mode) {
  if (position >= 0 && position < size) return position;
  if (mode == "constant") return kNoCell;
  if (size == 0) fail("it has an empty operand");
  if (mode == "edge") return std::clamp<std::int64_t>(position, 0, size - 1);
  if (mode == "wrap") return (position % size + size) % size;
  if (mode != "reflect") fail("its mode '{}' is not supported", mode);
  const std::int64_t period = std::max<std::int64_t>(2 * size - 2, 1);
  const std::int64_t phase = std::abs(position) % period;
  return std::min(phase, period - phase);
}

void pad(Call& call) {
  const TensorView& data = call.input(0);
  const Integers pads = call.list("pads", 1).value_or(Integers{});
  const Integers axes = call.list("axes", 3).value_or(first_axes(data.rank()));
  if (pads.size() != 2 * axes.size()) fail("it needs two pads for each axis");
  const std::string mode = call.text("mode", "constant");
  std::vector<Indices> positions = all_positions(data);
  for (int i = 0; i < axes.size(); ++i) {
    const int axis = checked_axis(axes[i], data.rank());
    const std::int64_t size = data.shape[axis];
    const std::int64_t after = pads[axes.size() + i];
    if (mode != "constant" && std::min(pads[i], after) < 0)
      fail("only constant pads can be negative");
    positions[axis] = progression(-pads[i], call.builder.reserve({pads[i] + size + after}));
    for (std::int32_t& position : positions[axis]) position = padded_position(position, size, mode);
  }
  const float fill = call.has_input(2) ? call.scalar_input(2) : call.number("value", 0);
  call.give(select(call.builder, data, positions,
                   mode == "constant" ? std::optional(call.builder.scalar(fill)) : std::nullopt));
}

void tile(Call& call) {
  const TensorView& data = call.input(0);
  const Integers repeats = call.integer_input(1);
  if (repeats.size() != data.rank()) fail("it needs one repeat count for each dimension");
  std::vector<Indices> positions;
  for (int axis = 0; axis < data.rank(); ++axis) {
    positions.push_back(progression(0, call.builder.reserve({data.shape[axis], repeats[axis]})));
    for (std::int32_t& position : positions.back()) position %= data.shape[axis];
  }
  call.give(select(call.builder, data, positions));
}

std::int64_t block_size(const Call& call) {
  const std::int64_t block = call.integer("blocksize", 0);
  if (block < 1 || call.input(0).rank() != 4) fail("it needs a block size and four dimensions");
  return block;
}

void space_to_depth(Call& call) {
  const std::int64_t block = block_size(call);
  const Shape& old = call.input(0).shape;
  const TensorView blocks =
      reshaped(call.input(0), {old[0], old[1], old[2] / block, block, old[3] / block, block});
  call.give(reshaped(transpose(call.builder, blocks, {0, 3, 5, 1, 2, 4}),
                     {old[0], old[1] * block * block, old[2] / block, old[3] / block}));
}

void depth_to_space(Call& call) {
  const std::int64_t block = block_size(call);
  const Shape& old = call.input(0).shape;
  const std::int64_t depth = old[1] / block / block;
  const bool depth_first = call.text("mode", "DCR") == "CRD";
  const TensorView blocks =
      reshaped(call.input(0), depth_first ? Shape{old[0], depth, block, block, old[2], old[3]}
                                          : Shape{old[0], block, block, depth, old[2], old[3]});
  const Integers order = depth_first ? Integers{0, 1, 4, 2, 5, 3} : Integers{0, 3, 4, 1, 5, 2};
  call.give(reshaped(transpose(call.builder, blocks, order),
                     {old[0], depth, old[2] * block, old[3] * block}));
}

}  // namespace

OperatorTable layout_operators() {
  return {
      {"Concat", concat},
      {"DepthToSpace", depth_to_space},
      {"Expand",
       [](Call& call) { call.give(expand(call.builder, call.input(0), call.integer_input(1))); }},
      {"Gather", gather_operator},
      {"Pad", pad},
      {"Slice", slice},
      {"SpaceToDepth", space_to_depth},
      {"Split", split},
      {"Tile", tile},
      {"Transpose", transpose_operator},
  };
}

}  // namespace bnn
