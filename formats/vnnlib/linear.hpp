// The arithmetic of VNN-LIB terms.
#pragma once

#include <array>

#include "formats/vnnlib/declarations.hpp"
#include "formats/vnnlib/tokens.hpp"

namespace bnn {

// A constant plus multiples of a few variables.
struct LinearTerm {
  struct Part {
    Operand operand;
    double factor = 0;
  };

  std::array<Part, 4> parts;
  int part_count = 0;
  double constant = 0;
  // The size of the constants that went through rounding arithmetic; 0 while it is as written.
  double rounded_size = 0;
};

LinearTerm read_linear_term(VnnlibTokens& tokens, const Declarations& declarations);

// larger >= smaller, or > when strict. It is a Compare, or an empty group if it is constant.
// Besides what Comparison allows, it may compare the same input of two networks.
Assertion compare_terms(const LinearTerm& larger, const LinearTerm& smaller, bool strict,
                        const VnnlibTokens& tokens);

}  // namespace bnn
