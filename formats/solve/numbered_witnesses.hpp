#pragma once

#include "formats/cli/program.hpp"
#include "formats/query/loaded_query.hpp"
#include "formats/report/witness_files.hpp"

namespace bnn {

// The files of --output and --figure.
WitnessPaths witness_paths(const Arguments& arguments);

// For a run with several witnesses: those paths with the number in place of "{}", which each must
// have. Refuses what could not be written, or is one of the query's files.
WitnessPaths numbered_witness_paths(const Arguments& arguments, const LoadedQuery& loaded,
                                    std::int64_t number);

}  // namespace bnn
