#pragma once

#include "formats/onnx/document.hpp"
#include "lib/graph/scalar.hpp"

namespace bnn {

struct OnnxElement {
  enum class Kind { Real, Signed, Unsigned };

  OnnxType code;
  std::string_view name;
  Kind kind;
  int bits;

  bool is_integer() const { return kind != Kind::Real; }
  // Of an integer type: its values, as far as float32 counts them one by one.
  Range integers() const;
};

// Whether a float32 may be the rounding of more than one integer.
inline bool is_wide(float value) { return std::fabs(value) >= 0x1p24F; }
OnnxTensor integer_tensor(Shape shape, std::vector<std::int64_t> integers, OnnxType code);

// Refuses the types that we do not read.
const OnnxElement& element_type(OnnxType code);
// By a name such as "uint8"; null if we do not read it.
const OnnxElement* element_named(std::string_view name);

// Little-endian elements, as in raw_data and in side files.
OnnxTensor unpack_tensor(std::string_view bytes, OnnxType code, const Shape& shape);
// For float32 and the integer types of whole bytes.
std::string pack_elements(const OnnxTensor& tensor);

}  // namespace bnn
