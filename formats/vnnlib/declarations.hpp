#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "formats/vnnlib/tokens.hpp"
#include "formats/vnnlib/vnnlib.hpp"

namespace bnn {

// The variables of a VNN-LIB file. The readers start after their command's name.
class Declarations {
 public:
  explicit Declarations(VnnlibTokens& tokens) : tokens_(tokens) {}

  void read_constant();
  void read_network();
  // Notes which output the assertions use.
  Operand resolve(std::string_view word);
  bool is_float32(const Operand& operand) const;
  // Refuses declarations with gaps.
  std::vector<DeclaredNetwork> finish(const std::string& file) const;

 private:
  void read_tensor(DeclaredTensor& tensor);
  Shape read_brackets(std::string_view word) const;
  int flat_index(const DeclaredTensor& tensor, std::string_view word) const;

  VnnlibTokens& tokens_;
  std::vector<DeclaredNetwork> networks_;       // VNN-LIB 2.0
  std::array<std::vector<bool>, 2> constants_;  // VNN-LIB 1.0: which X_i and which Y_j exist
};

}  // namespace bnn
