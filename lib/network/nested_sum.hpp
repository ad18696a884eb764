// Sums whose terms may be other sums, written out as one sum over units.
#pragma once

#include <span>

#include "lib/network/lowering.hpp"

namespace bnn {

enum class Nesting {
  Layer,     // a sum instruction
  Shortcut,  // an addition, which a runtime may merge with the sums that it adds
  Scores,    // rows that are to be compared, and so need one scale
};

IntegerSum sum_of_sums(Lowering& lowering, const SumInstruction& sum,
                       std::span<const float> weights, std::span<const Element> operand,
                       Nesting nesting);

}  // namespace bnn
