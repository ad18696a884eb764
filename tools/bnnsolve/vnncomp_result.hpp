#pragma once

#include <string>

#include "formats/spec/loaded_query.hpp"
#include "lib/query/answer.hpp"

namespace bnn {

// VNN-COMP's result file: the verdict, and after `sat` every declared input and output, in the
// form of the query's VNN-LIB version.
std::string vnncomp_result(const LoadedQuery& loaded, const Answer& answer, bool timed_out);

}  // namespace bnn
