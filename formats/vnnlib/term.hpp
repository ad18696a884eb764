// A VNN-LIB term as it is written.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "formats/vnnlib/declarations.hpp"
#include "formats/vnnlib/tokens.hpp"

namespace bnn {

struct VnnlibTerm {
  char symbol = 0;  // + - * or /; 0 for a number or a variable
  std::vector<VnnlibTerm> arguments;
  double number = 0;
  std::optional<Operand> variable;
  int variable_count = 0;  // with repeats
  bool is_float32 = true;  // no variable has another type
};

VnnlibTerm read_term(VnnlibTokens& tokens, Declarations& declarations);

// A float32 comparison of two outputs whose terms round on their own, and its exact form.
struct RoundedSum {
  VnnlibTerm larger, smaller;
  Comparison encoded;
};

// Any other variable is 0.
using OperandValues = std::array<std::pair<Operand, float>, 2>;

// In float32, one operation at a time.
float float32_value(const VnnlibTerm& term, const OperandValues& values = {});
bool holds_in_float32(const VnnlibTerm& larger, const VnnlibTerm& smaller, bool strict,
                      const OperandValues& values);

// Whether it has just two variables, and has them as (- a b).
bool rests_on_difference(const VnnlibTerm& term);

}  // namespace bnn
