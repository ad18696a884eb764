#pragma once

#include "formats/report/witness_files.hpp"
#include "formats/spec/loaded_query.hpp"
#include "tools/common/program.hpp"

namespace bnn {

// The files of -o and --figure.
WitnessPaths witness_paths(const Arguments& arguments);

// For a run with several witnesses: those paths with the number in place of "{}", which each must
// have. Refuses what could not be written, or is one of the query's files.
WitnessPaths numbered_witness_paths(const Arguments& arguments, const LoadedQuery& loaded,
                                    std::int64_t number);

}  // namespace bnn
