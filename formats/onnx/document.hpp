// An ONNX model as plain values, so that protobuf stays in one file.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lib/base/types.hpp"

namespace bnn {

// ONNX's own codes.
enum class OnnxType : int {
  Float = 1,
  UInt8 = 2,
  Int8 = 3,
  UInt16 = 4,
  Int16 = 5,
  Int32 = 6,
  Int64 = 7,
  String = 8,  // such a tensor is kept without its elements
  Bool = 9,
  Float16 = 10,
  Double = 11,
  UInt32 = 12,
  UInt64 = 13,
  BFloat16 = 16,
  UInt4 = 21,
  Int4 = 22,
};

// Elements of every type are held as floats.
struct OnnxTensor {
  Shape shape;
  std::vector<float> values;
  OnnxType type = OnnxType::Float;
  std::vector<std::int64_t> wide;  // the integers themselves, only where a float may round one
};

using OnnxAttribute = std::variant<std::int64_t, float, std::string, std::vector<std::int64_t>,
                                   std::vector<float>, OnnxTensor>;
using OnnxAttributes = std::map<std::string, OnnxAttribute>;

struct OnnxNode {
  std::string name, kind, domain;
  std::vector<std::string> inputs, outputs;  // an empty name leaves one out
  OnnxAttributes attributes;
  std::int64_t opset = 0;                         // 0 for the document's
  std::map<std::string, std::string> references;  // attributes that a function's caller gives
};

inline constexpr std::int64_t kSymbolicSize = -1;

struct OnnxPort {
  std::string name;
  std::optional<Shape> shape;
  OnnxType type = OnnxType::Float;
};

// A graph's input and outputs, and which output was translated.
struct OnnxSignature {
  OnnxPort input;
  std::vector<OnnxPort> outputs;
  int chosen = 0;
};

struct OnnxFunction;

struct OnnxDocument {
  std::map<std::string, std::int64_t> opsets;  // by domain
  std::vector<OnnxPort> inputs, outputs;
  std::map<std::string, OnnxTensor> initializers;
  std::vector<OnnxNode> nodes;
  std::vector<OnnxFunction> functions;
};

struct OnnxFunction {
  OnnxNode call;  // the domain and kind that name it, and its attributes' defaults
  OnnxDocument body;
};

// Gives the content of an external data file, by the location that the model states.
using SideFileReader = std::function<std::string_view(const std::string& location)>;

OnnxDocument decode_onnx(std::string_view bytes, const SideFileReader& read_side_file);
std::string encode_onnx(const OnnxDocument& document);

// A name from a model, made safe for one line of text.
std::string printable_name(std::string_view name);

}  // namespace bnn
