// VNN-LIB 1.0 and 2.0 properties, over one network or two.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/onnx/read_onnx.hpp"
#include "lib/query/query.hpp"
#include "lib/region/limits.hpp"

namespace bnn {

struct DeclaredTensor {
  std::string name;
  Shape shape;
  int size = 0;           // 0 until it is declared
  OnnxType type{};        // none for real
  std::string onnx_name;  // where the file gives one

  bool is_integer() const { return type != OnnxType{} && type != OnnxType::Float; }
  // In version 2.0's words: "X float32 [1,28]" and "X[0,5]".
  std::string declaration() const;
  std::string element(int index) const;
};

struct DeclaredNetwork {
  std::string name;  // empty in VNN-LIB 1.0
  DeclaredTensor input;
  std::vector<DeclaredTensor> outputs;
  std::optional<int> used_output;  // the one that the assertions read
  bool equals_first = false;

  const DeclaredTensor& output() const { return outputs[used_output.value_or(0)]; }
  // A declared output as read_onnx takes it.
  std::string onnx_output(int number) const;
  std::string used_onnx_output() const { return onnx_output(used_output.value_or(0)); }
  // As the file writes it: "X_5" or "X[0,5]".
  std::string input_name(int index) const;
};

// For an input and a float32 just outside its bounds: a number inside them that rounds to it.
using StandIns = std::map<std::pair<int, float>, double>;

struct RoundedSum;

struct Vnnlib {
  std::string name;  // of the file
  std::vector<DeclaredNetwork> networks;
  Assertions assertions;
  std::vector<InputOrder> orders;  // between two networks' inputs, if any has one
  StandIns stand_ins;
  std::vector<std::shared_ptr<const RoundedSum>> rounded_sums;
  bool uses_default_output = false;  // whatever its place in the graph
};

// What has no exact form as Assertions is refused by its line.
Vnnlib parse_vnnlib(std::string_view text, const std::string& name);
Vnnlib read_vnnlib(const std::filesystem::path& path);
// A 2.0 file that reads as these assertions again. A second network is declared on its own.
std::string vnnlib_text(const Assertions& assertions, const std::vector<OnnxSignature>& networks,
                        const std::vector<InputOrder>& orders = {});
// The shortest decimal that reads as the value again, with a point and without an exponent.
std::string vnnlib_number(double value);

// These refuse a model whose input or output is not the declared one.
void check_declaration(const Vnnlib& file, const DeclaredNetwork& network, const OnnxModel& model);
void check_output_size(const Vnnlib& file, const DeclaredTensor& output, const Graph& graph);
// Refuses a comparison of outputs that float32 rounding inside its terms can change.
void check_rounded_sums(const Vnnlib& file, const Query& query);

// Turns the bounds on real inputs into bounds on the float32 values that the graph sees, and
// fills in the stand-ins. Bounds that are float32 values stay as they are.
void round_real_bounds(Vnnlib& file, bool for_grid);

// For a graph whose input has an integer type: that type's values in the hull of the boxes.
InputDomain typed_integer_domain(const Vnnlib& file, OnnxType type);
// Every float32 in the hull of the file's input boxes.
InputDomain float_domain(const Vnnlib& file);
// For networks that sum their inputs: `levels` values in each interval, with both ends. Without
// `levels`, the integers if every bound is one.
InputDomain grid_domain(const Vnnlib& file, std::optional<std::int64_t> levels);

}  // namespace bnn
