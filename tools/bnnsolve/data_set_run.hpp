// bnnsolve on a data set: its rows, its summary and report, and the gates for a CI job.
#pragma once

#include "formats/spec/load_query.hpp"
#include "lib/search/solve.hpp"
#include "tools/common/program.hpp"

namespace bnn {

OptionGroup data_set_options();

// Whether it has an option that is only for data sets.
bool asks_for_rows(const Arguments& arguments);
// Whether the run gives rows in place of one answer.
bool gives_rows(const Arguments& arguments, const QuerySet& queries);

// Prints this shard's rows in order as soon as it can, and at the end a summary on standard error.
ExitCode solve_data_set(const Arguments& arguments, const QuerySet& queries,
                        const SolveOptions& options);

}  // namespace bnn
