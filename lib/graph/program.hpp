// A graph as four kinds of instruction on flat float32 tensors. Each operator is expanded into
// them once; the interpreter and the lowering both read the result.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "lib/graph/exact_sum.hpp"
#include "lib/graph/scalar.hpp"

namespace bnn {

using TensorId = int;
inline constexpr TensorId kInputTensor = 0;

using Indices = std::vector<std::int32_t>;
inline constexpr std::int32_t kNoCell = -1;  // padding

struct Tensor {
  int size = 0;
  bool is_constant = false;

  std::vector<float> values;  // of a constant
};

// Element i of a Map reads the operand's element (i / repeat) % size.
struct TensorRead {
  TensorId tensor = 0;
  int repeat = 1;
};

struct MapInstruction {
  Op op = Op::Add;
  // Ends x + (step - x) or (step + x) - x, which training code writes to pass gradients by a step.
  bool is_straight_through = false;
};

// Picks elements from the operands, laid end to end.
struct GatherInstruction {
  Indices indices;
};

struct Patches {
  int fan_in = 0;
  Indices cells;  // fan_in elements of the first operand each, or kNoCell

  int count() const { return cells.size() / fan_in; }
  std::span<const std::int32_t> at(int patch) const {
    return std::span(cells).subspan(static_cast<std::size_t>(patch) * fan_in, fan_in);
  }
};

// The second operand holds rows of weights. Rows and patches both fall into equal groups, and each
// row is applied to each patch of its group.
struct SumInstruction {
  Patches patches;
  int rows = 0;
  int groups = 1;
  bool rows_first = true;  // the output is [row][patch in group]; else [patch][row in group]

  bool is_pool = false;   // its weights only say how to average; the model does not store them
  Spread weights;         // of all rows
  double widest_row = 0;  // the largest Spread::width of a row

  struct Position {
    int patch = 0;
    int row = 0;
  };
  int rows_per_group() const { return rows / groups; }
  int patches_per_group() const { return patches.count() / groups; }
  Position position(int element) const;
};

struct MaxInstruction {
  Patches patches;
};

// The node that an instruction came from.
struct Origin {
  std::string name;
  std::string kind;

  std::string label() const { return "node '" + name + "' (" + kind + ")"; }
};

struct Instruction {
  Origin origin;
  std::vector<TensorRead> operands;
  TensorId output = 0;
  std::variant<MapInstruction, GatherInstruction, SumInstruction, MaxInstruction> action;
};

// One of FINN's integer types.
struct HardwareType {
  std::string name;
  Range values;
  bool skips_zero = false;

  bool holds(float value) const {
    return values.contains(value) && value == std::trunc(value) && !(skips_zero && value == 0);
  }
};

struct Program {
  std::vector<Tensor> tensors;
  std::vector<Instruction> instructions;  // each needed, and none with only constant operands
  TensorId logits = 0;
  std::optional<Range> integer_inputs;  // the values of the input's type, unless that is float
  std::vector<HardwareType>
      hardware_inputs;  // the types in which hardware operators read the input
};

// The `size` results of one instruction, given the values of its operands.
std::vector<float> execute(const Instruction& instruction,
                           std::span<const std::span<const float>> operands, int size);

// The work of a GatherInstruction, on elements of any type.
template <typename T>
std::vector<T> gather_elements(const Indices& indices,
                               std::span<const std::span<const T>> operands) {
  std::vector<T> joined;
  if (operands.size() > 1) {
    for (const auto operand : operands) joined.insert(joined.end(), operand.begin(), operand.end());
  }
  const T* source = operands.size() > 1 ? joined.data() : operands[0].data();
  std::vector<T> result(indices.size());
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = source[indices[i]];
  return result;
}

}  // namespace bnn
