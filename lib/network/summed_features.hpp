// Features have steps of different sizes, so no one quantum fits a sum of them. Each becomes a sum
// of its own instead, with one term, and the layer that reads them a sum of sums.
#pragma once

#include <vector>

#include "lib/network/lowering.hpp"

namespace bnn {

// The same elements, with those that are affine in a feature moved to a new tensor of such sums.
std::vector<Element> with_features_as_sums(Lowering& lowering, std::vector<Element> elements);

}  // namespace bnn
