// What the text, the JSON and the figure of an answer have in common.
#pragma once

#include <string>
#include <vector>

#include "lib/query/answer.hpp"

namespace bnn {

// Such as "L1 distance 3" or "squared L2 distance 9".
std::string distance_text(Norm norm, std::int64_t cost);

// All four norms of the change from `before` to `after`, such as "L0 2, L1 3, ...".
std::string norms_text(const Point& before, const Point& after);

// What an input holds before scaling: the integer itself, or the real value that it numbers.
double plain_value(const InputDomain& domain, int input, InputValue value);

}  // namespace bnn
