// An element as a line in one integer, a sum or a unit, with what bounds its rounding.
#pragma once

#include "lib/network/lowering.hpp"

namespace bnn {

// In exact arithmetic the element is offset + slope * integer, within the error. The terms are all
// products and biases that went into it, at the size that they have there. Where they are exact in
// float32, so are the slope and the offset in double.
struct Affine {
  double slope = 0, offset = 0, error = 0;
  SumTerms terms;
  Fingerprint spelling;
};

Affine affine_in_unit(const Signal& signal, double quantum);
// For an element that is_affine_in_sum.
Affine affine_in_sum(const Lowering& lowering, const Element& element);

}  // namespace bnn
