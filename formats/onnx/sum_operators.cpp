// Operators that combine many elements: products with weights, pools and reductions.
#include "formats/onnx/operator.hpp"
#include "lib/graph/layout.hpp"

namespace bnn {
namespace {

TensorView swap_last_axes(ProgramBuilder& builder, const TensorView& value) {
  if (value.rank() < 2) return value;
  const Indices axes = progression(0, value.rank());
  Integers order(axes.begin(), axes.end());
  std::swap(order[value.rank() - 1], order[value.rank() - 2]);
  return transpose(builder, value, order);
}

// Applies each row of `weights` to the last axis of `data`.
TensorView dense(ProgramBuilder& builder, const TensorView& data, const TensorView& weights) {
  if (data.rank() == 0 || weights.rank() == 0 || data.shape.back() != weights.shape.back()) {
    fail("its data of shape {} does not fit weight rows of shape {}", shape_label(data.shape),
         shape_label(weights.shape));
  }
  Shape shape(data.shape.begin(), data.shape.end() - 1);
  if (weights.rank() > 1) {
    shape.push_back(weights.shape[weights.rank() - 2]);
    if (shape.back() * weights.shape.back() != weights.size()) {
      fail("its weights have the shape {}; they must be one matrix", shape_label(weights.shape));
    }
    const int missing = weights.rank() - std::max(data.rank(), 2);
    shape.insert(shape.begin(), std::max(missing, 0), 1);
  }
  return builder.sum(
      data, weights,
      {.patches = row_patches(builder, data, data.shape.back()), .rows_first = false}, shape);
}

void gemm(Call& call) {
  ProgramBuilder& builder = call.builder;
  if (call.input(0).rank() != 2 || call.input(1).rank() != 2) fail("it needs two matrices");
  const auto operand = [&](int index, bool swapped) {
    return swapped ? swap_last_axes(builder, call.input(index)) : call.input(index);
  };
  TensorView data = operand(0, call.integer("transA", 0) != 0);
  TensorView weights = operand(1, call.integer("transB", 0) == 0);
  const bool weights_first = !builder.is_constant(weights);
  if (weights_first) std::swap(data, weights);
  const float alpha = call.number("alpha", 1);
  const float beta = call.number("beta", 1);
  TensorView result = dense(builder, data, weights);
  if (weights_first) result = swap_last_axes(builder, result);
  if (alpha != 1) result = builder.map(Op::Mul, result, alpha);
  if (call.has_input(2)) {
    result = builder.map(Op::Add, {result, builder.map(Op::Mul, call.input(2), beta)});
  }
  call.give_number(result, call.symbol(0).type);
}

void place_window(const Call& call, Window& window, std::int64_t size, std::int64_t pad_after) {
  const std::string mode = call.text("auto_pad", "NOTSET");
  const std::int64_t reach = (window.size - 1) * window.dilation + 1;
  if (mode == "SAME_UPPER" || mode == "SAME_LOWER") {
    window.count = (size + window.stride - 1) / window.stride;
    const std::int64_t total = (window.count - 1) * window.stride + reach - size;
    // ONNX Runtime places these windows elsewhere than ONNX's specification does.
    if (total < -1 || (window.dilation > 1 && call.node.kind != "Conv")) {
      fail("runtimes disagree on auto_pad with this stride or dilation; export explicit pads");
    }
    window.padding = (total + (mode == "SAME_LOWER" ? 1 : 0)) / 2;
    return;
  }
  if (mode == "VALID") {
    window.padding = pad_after = 0;
  } else if (mode != "NOTSET" && !mode.empty()) {
    fail("its auto_pad '{}' is not supported", mode);
  }
  const bool rounds_up = call.integer("ceil_mode", 0) != 0;
  const std::int64_t room =
      size + window.padding + pad_after - reach + (rounds_up ? window.stride - 1 : 0);
  if (room < 0) fail("its window of {} is larger than the padded input", reach);
  window.count = room / window.stride + 1;
  if (rounds_up && (window.count - 1) * window.stride >= size + window.padding) --window.count;
}

std::vector<Window> read_windows(const Call& call, const Shape& kernel) {
  const TensorView& data = call.input(0);
  const std::size_t rank = kernel.size();
  const Integers strides = call.integers("strides", Integers(rank, 1));
  const Integers dilations = call.integers("dilations", Integers(rank, 1));
  const Integers pads = call.integers("pads", Integers(2 * rank, 0));
  if (rank == 0 || data.rank() != rank + 2 || data.size() == 0 || strides.size() != rank ||
      dilations.size() != rank || pads.size() != 2 * rank) {
    fail("its kernel, strides, dilations and pads do not fit the shape {}",
         shape_label(data.shape));
  }
  std::vector<Window> windows(rank);
  for (int i = 0; i < rank; ++i) {
    if (std::min({kernel[i], strides[i], dilations[i]}) < 1 ||
        std::min(pads[i], pads[rank + i]) < 0) {
      fail("its kernel, strides and dilations must be positive, and its pads not negative");
    }
    windows[i] = {kernel[i], strides[i], dilations[i], pads[i]};
    place_window(call, windows[i], data.shape[i + 2], pads[rank + i]);
  }
  return windows;
}

Shape windowed_shape(std::int64_t batch, std::int64_t channels,
                     const std::vector<Window>& windows) {
  Shape shape{batch, channels};
  for (const Window& window : windows) shape.push_back(window.count);
  return shape;
}

void convolution(Call& call) {
  ProgramBuilder& builder = call.builder;
  const TensorView& data = call.input(0);
  const TensorView& weights = call.input(1);
  const std::int64_t groups = call.integer("group", 1);
  if (weights.rank() < 3 || data.rank() != weights.rank() || groups < 1 || data.shape[0] != 1 ||
      weights.shape[0] % groups != 0 || weights.shape[1] * groups != data.shape[1]) {
    fail("its weights of shape {} in {} groups do not fit one sample of shape {}",
         shape_label(weights.shape), groups, shape_label(data.shape));
  }
  const auto windows = read_windows(call, {weights.shape.begin() + 2, weights.shape.end()});
  SumInstruction sum{.patches = window_patches(builder, data.shape, windows, groups),
                     .groups = static_cast<int>(groups)};

  const TensorView result =
      builder.sum(data, weights, std::move(sum), windowed_shape(1, weights.shape[0], windows));
  call.give(call.has_input(2) ? builder.map(Op::Add, {result, along_axis(call.input(2), result, 1)})
                              : result);
}

// The elements that each output of a pool or a reduction combines.
struct Pooling {
  TensorView data;
  Patches patches;
  Shape shape;
  std::vector<Window> windows;
};

Pooling window_pooling(Call& call) {
  const TensorView& data = call.input(0);
  const auto windows = read_windows(call, call.integers("kernel_shape", {}));
  return {data, window_patches(call.builder, data.shape, windows, data.shape[1]),
          windowed_shape(data.shape[0], data.shape[1], windows), windows};
}

Pooling axis_pooling(Call& call, const std::vector<bool>& reduced, bool keep) {
  const TensorView& data = call.input(0);
  Integers order;
  Shape shape;
  int length = 1;
  for (int axis = 0; axis < data.rank(); ++axis) {
    if (!reduced[axis]) order.push_back(axis);
    if (!reduced[axis] || keep) shape.push_back(reduced[axis] ? 1 : data.shape[axis]);
  }
  for (int axis = 0; axis < data.rank(); ++axis) {
    if (!reduced[axis]) continue;
    order.push_back(axis);
    length *= data.shape[axis];
  }
  const TensorView moved = transpose(call.builder, data, order);
  return {moved, row_patches(call.builder, moved, length), shape};
}

Pooling global_pooling(Call& call) {
  std::vector<bool> reduced(call.input(0).rank());
  for (int axis = 2; axis < reduced.size(); ++axis) reduced[axis] = true;
  return axis_pooling(call, reduced, true);
}

Pooling reduction(Call& call) {
  const int rank = call.input(0).rank();
  const Integers axes = call.list("axes", 1).value_or(Integers{});
  std::vector<bool> reduced(rank, axes.empty() && call.integer("noop_with_empty_axes", 0) == 0);
  for (const std::int64_t axis : axes) reduced[checked_axis(axis, rank)] = true;
  return axis_pooling(call, reduced, call.integer("keepdims", 1) != 0);
}

void give_maximum(Call& call, Pooling pool) {
  call.give(call.builder.maximum(pool.data, std::move(pool.patches), pool.shape));
}

TensorView total(ProgramBuilder& builder, const Pooling& pool) {
  const int fan_in = pool.patches.fan_in;
  return builder.sum(pool.data, builder.constant({fan_in}, std::vector<float>(fan_in, 1)),
                     {.patches = pool.patches, .is_pool = true}, pool.shape);
}

// The cells of a window that lie in the input or its pads. Under ceil_mode the last can reach on.
std::int64_t padded_cells(const Call& call, const Pooling& pool, std::int64_t patch) {
  if (call.integer("ceil_mode", 0) == 0 || call.text("auto_pad", "").starts_with("SAME"))
    return pool.patches.fan_in;
  const std::size_t rank = pool.windows.size();
  const Integers none(2 * rank, 0);
  const Integers pads = call.text("auto_pad", "") == "VALID" ? none : call.integers("pads", none);
  std::int64_t cells = 1;
  for (std::size_t axis = rank; axis-- > 0; patch /= pool.windows[axis].count) {
    const Window& window = pool.windows[axis];
    const std::int64_t start = patch % window.count * window.stride - window.padding;
    const std::int64_t room = pool.data.shape[axis + 2] + pads[rank + axis] - start;
    cells *= std::min(window.size, (room + window.dilation - 1) / window.dilation);
  }
  if (cells != pool.patches.fan_in && call.opset < 19) {
    fail(
        "before opset 19, runtimes disagree on count_include_pad where ceil_mode takes a window "
        "past the pads; export with a later opset");
  }
  return cells;
}

void give_mean(Call& call, const Pooling& pool) {
  const bool counts_padding = !pool.windows.empty() && call.integer("count_include_pad", 0) != 0;
  if (call.symbol(0).type != OnnxType::Float) fail("it is supported on float32 only");
  const TensorView sums = total(call.builder, pool);
  std::vector<float> counts(pool.patches.count());
  for (int patch = 0; patch < counts.size(); ++patch) {
    const auto cells = pool.patches.at(patch);
    counts[patch] = counts_padding
                        ? padded_cells(call, pool, patch)
                        : std::ssize(cells) - std::count(cells.begin(), cells.end(), kNoCell);
  }
  call.give(call.builder.map(Op::Div, {sums, call.builder.constant(pool.shape, counts)}));
}

void reduce_minimum(Call& call) {
  Pooling pool = reduction(call);
  const TensorView negated = call.builder.map(Op::Mul, pool.data, -1);
  call.give(call.builder.map(
      Op::Mul, call.builder.maximum(negated, std::move(pool.patches), pool.shape), -1));
}

void reduce_product(Call& call) {
  call.constant_input(0);
  const Pooling pool = reduction(call);
  const auto factors = call.builder.values(pool.data);
  std::vector<float> products(pool.patches.count(), 1);
  for (int i = 0; i < factors.size(); ++i) products[i / pool.patches.fan_in] *= factors[i];
  call.give_number(call.builder.constant(pool.shape, products), call.symbol(0).type);
}

}  // namespace

TensorView matrix_product(ProgramBuilder& builder, const TensorView& left,
                          const TensorView& right) {
  const TensorView columns = swap_last_axes(builder, right);
  if (builder.is_constant(right)) return dense(builder, left, columns);
  const TensorView product = dense(builder, columns, left);
  return left.rank() > 1 && right.rank() > 1 ? swap_last_axes(builder, product) : product;
}

OperatorTable sum_operators() {
  return {
      {"AveragePool", [](Call& call) { give_mean(call, window_pooling(call)); }},
      {"Conv", convolution},
      {"Gemm", gemm},
      {"GlobalAveragePool", [](Call& call) { give_mean(call, global_pooling(call)); }},
      {"GlobalMaxPool", [](Call& call) { give_maximum(call, global_pooling(call)); }},
      {"MatMul",
       [](Call& call) {
         call.give_number(matrix_product(call.builder, call.input(0), call.input(1)),
                          call.symbol(0).type);
       }},
      {"MaxPool", [](Call& call) { give_maximum(call, window_pooling(call)); }},
      {"ReduceMax", [](Call& call) { give_maximum(call, reduction(call)); }},
      {"ReduceMean", [](Call& call) { give_mean(call, reduction(call)); }},
      {"ReduceMin", reduce_minimum},
      {"ReduceProd", reduce_product},
      {"ReduceSum",
       [](Call& call) {
         call.give_number(total(call.builder, reduction(call)), call.symbol(0).type);
       }},
  };
}

}  // namespace bnn
