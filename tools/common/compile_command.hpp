// From a query and bnn2cnf's own options to a formula and its map.
#pragma once

#include "formats/map/variable_map.hpp"
#include "tools/common/program.hpp"

namespace bnn {

OptionGroup formula_options();

VariableMap compile_as_asked(const Arguments& arguments, LoadedQuery loaded,
                             const std::filesystem::path& output);

}  // namespace bnn
