// Builds a Program from operations on shaped tensors, folding those whose operands are constant.
#pragma once

#include "lib/graph/graph.hpp"
#include "lib/graph/program.hpp"

namespace bnn {

inline constexpr int kLargestRank = 8;
inline constexpr std::int64_t kLargestTensor = 1 << 26;  // elements
// Elements of all computed tensors and index tables: this many, and more for each parameter.
inline constexpr std::int64_t kElementAllowance = 1 << 27;
inline constexpr std::int64_t kElementsPerParameter = 16;
inline constexpr std::int64_t kMostMultiplications = std::int64_t{1} << 32;

// Refuses shapes past the limits.
int element_count(const Shape& shape);
std::string shape_label(const Shape& shape);

// A tensor, seen in some shape.
struct TensorView {
  TensorId tensor = 0;
  Shape shape;

  int rank() const { return shape.size(); }
  int size() const { return element_count(shape); }
};

TensorView reshaped(const TensorView& value, Shape shape);
Shape broadcast_shape(const Shape& a, const Shape& b);

class ProgramBuilder {
 public:
  // `integers` holds the values of an input type other than float.
  ProgramBuilder(Shape input_shape, std::optional<Range> integers);

  TensorView input() const { return {kInputTensor, input_shape_}; }
  // Names the instructions that follow.
  void begin(Origin origin) { origin_ = std::move(origin); }
  // Counts a table against the limits before it is allocated, and returns its size.
  int reserve(const Shape& shape);

  // A constant that the model's file holds.
  TensorView parameter(Shape shape, std::vector<float> values);
  TensorView constant(Shape shape, std::vector<float> values);
  TensorView scalar(float value) { return constant({}, {value}); }

  // The operands broadcast as in NumPy.
  TensorView map(Op op, std::vector<TensorView> operands);
  TensorView map(Op op, const TensorView& a, float b) { return map(op, {a, scalar(b)}); }
  TensorView gather(const std::vector<TensorView>& sources, Indices indices, Shape shape);
  TensorView sum(const TensorView& input, const TensorView& weights, SumInstruction sum,
                 Shape shape);
  TensorView maximum(const TensorView& input, Patches patches, Shape shape);

  bool is_constant(const TensorView& value) const {
    return program_.tensors[value.tensor].is_constant;
  }
  // Of a constant.
  std::span<const float> values(const TensorView& value) const;
  // Holds every element, whatever the input.
  Range bounds(const TensorView& value) const;
  // Notes closer bounds than the operations show one by one.
  void narrow(const TensorView& value, Range bounds);
  // If the value only rearranges the input, the program is meant for inputs of this type alone.
  void declare_input(const TensorView& value, const HardwareType& type);

  Graph finish(const TensorView& logits, Head head) &&;

 private:
  TensorView add_tensor(Shape shape, Tensor tensor);
  TensorView emit(Instruction instruction, Shape shape, Range bounds);
  TensorRead broadcast(const TensorView& value, const Shape& shape);
  void require_numbers(const TensorView& value, bool allow_infinite) const;
  const Instruction* producer(TensorId tensor, Op op) const;
  bool ends_straight_through(Op op, const std::vector<TensorRead>& operands) const;
  void drop_unneeded();

  struct Computed {
    Range bounds = kAllFloats;
    int instruction = -1;
  };

  Shape input_shape_;
  Program program_;
  std::vector<Computed> computed_;  // by tensor
  Origin origin_;
  std::int64_t allowance_ = kElementAllowance;
  std::int64_t multiplications_ = 0;
};

}  // namespace bnn
