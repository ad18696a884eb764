// What the text, the JSON and the figure of an answer have in common.
#pragma once

#include <string>
#include <vector>

#include "lib/query/answer.hpp"

namespace bnn {

// What `unsat` says for any image and radius of a data set, as "no input ...".
std::string general_claim(const Query& query);

// A sentence to follow a claim, where a class is the sign of the one output; else empty.
std::string sign_remark(const Query& query);
// Such as "3", or with class names "3 (Dress)".
std::string class_text(const Query& query, ClassIndex index);

// Such as "L1 distance 3" or "squared L2 distance 9".
std::string distance_text(Norm norm, std::int64_t cost);

// All four norms of the change from `before` to `after`, such as "L0 2, L1 3, ...".
std::string norms_text(const Point& before, const Point& after);

// What an input holds before scaling: the integer itself, or the real value that it numbers.
double plain_value(const InputDomain& domain, int input, InputValue value);
std::string value_text(const InputDomain& domain, int input, InputValue value);

}  // namespace bnn
