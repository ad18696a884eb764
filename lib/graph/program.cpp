// The meaning of each instruction. A sum is exact and is rounded once: it runs in float32 or in
// double where the operands' spread proves that nothing is lost, and with compensation otherwise.
#include "lib/graph/program.hpp"

#include <array>
#include <utility>

namespace bnn {
namespace {

using Floats = std::span<const float>;

template <Op Operation>
void map_block(const std::array<const float*, 3>& operands, float* result, int count) {
  const auto [a, b, c] = operands;
  for (int i = 0; i < count; ++i) result[i] = compute(Operation, a[i], b[i], c[i]);
}

template <std::size_t... Codes>
constexpr auto map_blocks(std::index_sequence<Codes...> /*codes*/) {
  return std::array{&map_block<static_cast<Op>(Codes)>...};
}

void broadcast_block(Floats values, int repeat, int start, std::span<float> block) {
  std::size_t source = start / repeat % values.size();
  std::size_t left = repeat - start % repeat;
  for (std::size_t done = 0; done < block.size(); left = repeat) {
    const std::size_t count = std::min(left, block.size() - done);
    std::fill_n(block.begin() + done, count, values[source]);
    done += count;
    if (++source == values.size()) source = 0;
  }
}

std::vector<float> run_map(Op op, std::span<const TensorRead> layout,
                           std::span<const Floats> operands, int size) {
  constexpr int kBlock = 1024;
  static constexpr auto kBlocks = map_blocks(std::make_index_sequence<kOpCount>());
  std::vector<float> result(size);
  std::array<std::array<float, kBlock>, 3> buffers;
  for (int start = 0; start < size; start += kBlock) {
    const int count = std::min(kBlock, size - start);
    std::array<const float*, 3> blocks{};
    for (int i = 0; i < blocks.size(); ++i) {
      if (i >= operands.size()) {
        blocks[i] = blocks[0];
      } else if (operands[i].size() == size) {
        blocks[i] = operands[i].data() + start;
      } else {
        broadcast_block(operands[i], layout[i].repeat, start, std::span(buffers[i]).first(count));
        blocks[i] = buffers[i].data();
      }
    }
    kBlocks[static_cast<int>(op)](blocks, result.data() + start, count);
  }
  return result;
}

// Independent lanes let the compiler vectorize; their order is of no account in an exact sum.
template <typename Number>
float plain_dot(const float* weights, const float* values, int count) {
  constexpr int kLanes = 16;
  std::array<Number, kLanes> lanes{};
  int i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    for (int lane = 0; lane < kLanes; ++lane) {
      lanes[lane] += Number{weights[i + lane]} * values[i + lane];
    }
  }
  Number sum = 0;
  for (; i < count; ++i) sum += Number{weights[i]} * values[i];
  for (int lane = 0; lane < kLanes / 2; ++lane) sum += lanes[lane] + lanes[lane + kLanes / 2];
  return static_cast<float>(sum);
}

float compensated_dot(const float* weights, const float* values, int count) {
  ExactSum sum;
  for (int i = 0; i < count; ++i) sum.add(double{weights[i]} * values[i]);
  return sum.rounded();
}

auto choose_dot(const SumInstruction& sum, Floats input) {
  const Spread values = spread_of(input);
  const double width = sum.widest_row * values.width() * sum.patches.fan_in;
  const bool fits_float = double{values.grain} * sum.weights.grain >= 0x1p-100 &&
                          double{values.largest} * sum.weights.largest <= 0x1p100;
  if (width <= 0x1p24 && fits_float) return &plain_dot<float>;
  return width <= 0x1p53 ? &plain_dot<double> : &compensated_dot;
}

std::vector<float> run_sum(const SumInstruction& sum, Floats input, Floats weights, int size) {
  const auto dot = choose_dot(sum, input);
  const int fan_in = sum.patches.fan_in;
  const int rows = sum.rows_per_group();
  const int patches = sum.patches_per_group();
  std::vector<float> result(size);
  std::vector<float> values(fan_in);
  for (int patch = 0; patch < patches * sum.groups; ++patch) {
    const auto cells = sum.patches.at(patch);
    for (int i = 0; i < fan_in; ++i) values[i] = cells[i] == kNoCell ? 0 : input[cells[i]];
    const int first_row = patch / patches * rows;
    const int first = sum.rows_first ? first_row * patches + patch % patches : patch * rows;
    const int stride = sum.rows_first ? patches : 1;
    for (int row = 0; row < rows; ++row) {
      result[first + row * stride] =
          dot(&weights[static_cast<std::size_t>(first_row + row) * fan_in], values.data(), fan_in);
    }
  }
  return result;
}

std::vector<float> run_max(const Patches& patches, Floats input) {
  std::vector<float> result(patches.count(), -kInfinity);
  for (int patch = 0; patch < result.size(); ++patch) {
    for (const int cell : patches.at(patch)) {
      if (cell != kNoCell) result[patch] = std::max(result[patch], input[cell]);
    }
  }
  return result;
}

}  // namespace

SumInstruction::Position SumInstruction::position(int element) const {
  const int group_rows = rows_per_group();
  const int group_patches = patches_per_group();
  if (rows_first) {
    const int row = element / group_patches;
    return {row / group_rows * group_patches + element % group_patches, row};
  }
  const int patch = element / group_rows;
  return {patch, patch / group_patches * group_rows + element % group_rows};
}

std::vector<float> execute(const Instruction& instruction, std::span<const Floats> operands,
                           int size) {
  if (const auto* map = std::get_if<MapInstruction>(&instruction.action)) {
    return run_map(map->op, instruction.operands, operands, size);
  }
  if (const auto* gather = std::get_if<GatherInstruction>(&instruction.action)) {
    return gather_elements(gather->indices, operands);
  }
  if (const auto* sum = std::get_if<SumInstruction>(&instruction.action)) {
    return run_sum(*sum, operands[0], operands[1], size);
  }
  return run_max(std::get<MaxInstruction>(instruction.action).patches, operands[0]);
}

}  // namespace bnn
