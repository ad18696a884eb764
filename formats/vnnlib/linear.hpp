// The arithmetic of VNN-LIB terms.
#pragma once

#include "formats/vnnlib/term.hpp"

namespace bnn {

// larger >= smaller, or > when strict, in the type of its variables. It is a Compare, or an empty
// group if it is constant. Besides what Comparison allows, it may compare the same input of two
// networks. It adds to the file's rounded_sums.
Assertion compare_terms(const VnnlibTerm& larger, const VnnlibTerm& smaller, bool strict,
                        const VnnlibTokens& tokens, Vnnlib& file);

}  // namespace bnn
