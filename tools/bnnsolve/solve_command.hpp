#pragma once

#include "tools/common/program.hpp"

namespace bnn {

OptionGroup answer_options();

// All of bnnsolve: one query, a list of its witnesses, or a data set.
ExitCode run_solve(const Arguments& arguments);

}  // namespace bnn
