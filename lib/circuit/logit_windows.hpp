// Two logits that no difference of their sums can compare, such as real-weight outputs of two
// models, are compared run by run. A window has the entries of a logit's score that the runs
// divide.
#pragma once

#include <map>
#include <utility>

#include "lib/base/types.hpp"

namespace bnn {

// By the copy of the network and the logit's number in it.
using LogitWindows = std::map<std::pair<int, int>, Interval>;

}  // namespace bnn
