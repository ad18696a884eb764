// What the expansion of one ONNX operator works with.
#pragma once

#include "formats/onnx/document.hpp"
#include "lib/base/error.hpp"
#include "lib/graph/builder.hpp"

namespace bnn {

using Integers = std::vector<std::int64_t>;

// A named tensor of the graph. The results of a head stay the logits, with the head noted.
struct Symbol {
  TensorView value;
  OnnxType type = OnnxType::Float;
  Head head = Head::Logits;
  bool picks_from_softmax = false;
  bool is_usable = true;  // not so the outputs that we leave out, such as MaxPool's indices
  std::shared_ptr<const Integers> wide;  // as in OnnxTensor; operators that move elements drop it
  bool holds_windows = false;            // it comes from Im2Col or FINN's window generator
};

Symbol parameter_symbol(ProgramBuilder& builder, OnnxTensor tensor);

struct Call {
  ProgramBuilder& builder;
  OnnxNode& node;
  std::int64_t opset = 0;
  std::vector<const Symbol*> inputs;  // null where one is left out
  std::vector<Symbol> outputs;

  bool has_input(int index) const { return index < inputs.size() && inputs[index] != nullptr; }
  const Symbol& symbol(int index) const;
  // Refuses the result of a head, and floats other than float32.
  const TensorView& input(int index) const;
  const TensorView& constant_input(int index) const;
  float scalar_input(int index) const;
  Integers integer_input(int index) const;

  bool has(const std::string& name) const { return node.attributes.contains(name); }
  template <typename T>
  T attribute(const std::string& name) const {
    const T* value = has(name) ? std::get_if<T>(&node.attributes.at(name)) : nullptr;
    if (value == nullptr) fail("its attribute '{}' is missing or has the wrong type", name);
    return *value;
  }
  std::int64_t integer(const std::string& name, std::int64_t otherwise) const;
  float number(const std::string& name, float otherwise) const;
  std::string text(const std::string& name, const std::string& otherwise) const;
  Integers integers(const std::string& name, const Integers& otherwise) const;
  // A list of so many, which old files state as one number for all.
  Integers repeated(const std::string& name, std::size_t count, std::int64_t otherwise) const;
  // A list that old opsets have as an attribute and new ones as an input.
  std::optional<Integers> list(const std::string& name, int index) const;

  // Adds an output, by default of the first input's type.
  void give(TensorView value) { give(std::move(value), symbol(0).type); }
  void give(TensorView value, OnnxType type) { outputs.push_back({std::move(value), type}); }
  // The same for arithmetic, which on integers must not overflow.
  void give_number(TensorView value, OnnxType type);

  // The first output of a standard operator, as part of this one.
  Symbol standard(const std::string& kind, const std::vector<TensorView>& operands,
                  OnnxAttributes attributes = {}) const;
};

// Deals with a node that reads integers past 2^24. True if it gave the output, in exact arithmetic;
// false if the node's expansion is right as it is. Otherwise it refuses.
bool fold_wide_integers(Call& call);

// Counts a negative axis from the end.
int checked_axis(std::int64_t axis, int rank);

// A vector or a single value, shaped to broadcast along one axis of `data`.
TensorView along_axis(const TensorView& parameter, const TensorView& data, int axis);

using Expansion = void (*)(Call&);
using OperatorTable = std::map<std::string_view, Expansion>;

OperatorTable elementwise_operators();
OperatorTable layout_operators();
OperatorTable shape_operators();
OperatorTable sum_operators();
OperatorTable head_operators();
OperatorTable qonnx_operators();
OperatorTable channels_last_operators();
OperatorTable hardware_operators();  // without the endings _Batch, _hls and _rtl

// Null if the operator is not supported.
Expansion find_expansion(const OnnxNode& node);
Origin origin_of(const OnnxNode& node);

// The product of a computed tensor and a constant matrix, on either side.
TensorView matrix_product(ProgramBuilder& builder, const TensorView& left, const TensorView& right);

}  // namespace bnn
