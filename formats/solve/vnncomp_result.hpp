#pragma once

#include <string>

#include "lib/property/answer.hpp"

namespace bnn {

// VNN-COMP's result file: the verdict, and after `sat` every input and output of the graph. The
// query is on one network.
std::string vnncomp_result(const Query& query, const Answer& answer, bool timed_out);

}  // namespace bnn
