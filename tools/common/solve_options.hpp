#pragma once

#include "lib/search/solve.hpp"
#include "tools/common/program.hpp"

namespace bnn {

OptionGroup engine_options();
std::optional<double> read_time_limit(const Arguments& arguments);

// Refuses options that the engine or the query would ignore.
SolveOptions read_solve_options(const Arguments& arguments, const Query& query);

}  // namespace bnn
