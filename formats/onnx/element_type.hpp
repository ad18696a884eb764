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

// Refuses the types that we do not read.
const OnnxElement& element_type(OnnxType code);

// Little-endian elements, as in raw_data and in side files.
std::vector<float> unpack_elements(std::string_view bytes, OnnxType code, int count);
// For float32 and the integer types of whole bytes.
std::string pack_elements(const OnnxTensor& tensor);

}  // namespace bnn
