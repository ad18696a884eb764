// VNN-LIB's bounds on a sum of inputs, such as that of a one-hot group.
#pragma once

#include <vector>

#include "lib/compile/input_circuit.hpp"

namespace bnn {

void add_summed_uses(const InputDomain& domain, const Comparison& comparison,
                     std::vector<InputUse>& uses);

// Exact on integers. On real inputs it must hold where the cells' worst ends meet the bound, and
// may where their best ends do.
Truth sum_meets_bound(Builder& builder, const InputDomain& domain, const Comparison& comparison,
                      const std::vector<FreeInput>& inputs);

}  // namespace bnn
