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
struct Value {
  TensorId tensor = 0;
  Shape shape;

  int rank() const { return shape.size(); }
  int size() const { return element_count(shape); }
};

Value reshaped(const Value& value, Shape shape);
Shape broadcast_shape(const Shape& a, const Shape& b);

class ProgramBuilder {
 public:
  // `integers` holds the values of an input type other than float.
  ProgramBuilder(Shape input_shape, std::optional<Range> integers);

  Value input() const { return {kInputTensor, input_shape_}; }
  // Names the instructions that follow.
  void begin(Origin origin) { origin_ = std::move(origin); }
  // Counts a table against the limits before it is allocated, and returns its size.
  int reserve(const Shape& shape);

  // A constant that the model's file holds.
  Value parameter(Shape shape, std::vector<float> values, bool is_integer);
  Value constant(Shape shape, std::vector<float> values);
  Value scalar(float value) { return constant({}, {value}); }

  // The operands broadcast as in NumPy.
  Value map(Op op, std::vector<Value> operands);
  Value map(Op op, const Value& a, float b) { return map(op, {a, scalar(b)}); }
  Value gather(const std::vector<Value>& sources, Indices indices, Shape shape);
  Value sum(const Value& input, const Value& weights, SumInstruction sum, Shape shape);
  Value maximum(const Value& input, Patches patches, Shape shape);

  bool is_constant(const Value& value) const { return program_.tensors[value.tensor].is_constant; }
  // Of a constant.
  std::span<const float> values(const Value& value) const;
  // Holds every element, whatever the input.
  Range bounds(const Value& value) const;

  Graph finish(const Value& logits, Head head) &&;

 private:
  Value add_tensor(Shape shape, Tensor tensor);
  Value emit(Instruction instruction, Shape shape, Range bounds);
  Operand broadcast(const Value& value, const Shape& shape);
  void require_numbers(const Value& value, bool allow_infinite) const;
  const Instruction* producer(TensorId tensor, Op op) const;
  bool ends_straight_through(Op op, const std::vector<Operand>& operands) const;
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
