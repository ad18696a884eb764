// FINN's data types, and what its registers do to a value.
#pragma once

#include "formats/onnx/operator.hpp"

namespace bnn {

// Such as "UINT8" or "BIPOLAR". Nothing for "FLOAT32".
std::optional<HardwareType> hardware_type(const std::string& name);

// The operand, which must be of the type that the attribute names. The graph's input is bound to
// it.
const TensorView& typed_input(Call& call, int index, const std::string& attribute);

// Refuses a value that the type may not hold.
void require_type(const Call& call, const TensorView& value, const std::string& type,
                  std::string_view what);

// An integer once it is in a register of the type, which drops the high bits.
TensorView stored_as(ProgramBuilder& builder, const TensorView& value, const std::string& type);
// The same as a sum of the value and its carry, which needs no step after it.
TensorView stored_as_sum(ProgramBuilder& builder, const TensorView& value, const std::string& type);

}  // namespace bnn
