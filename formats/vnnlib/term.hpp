// A VNN-LIB term as it is written.
#pragma once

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

// Its value in float32, one operation at a time, where `operand` is `value` and the rest are 0.
float float32_value(const VnnlibTerm& term, const Operand& operand = {}, float value = 0);

// Whether it has just two variables, and has them as (- a b).
bool rests_on_difference(const VnnlibTerm& term);

}  // namespace bnn
