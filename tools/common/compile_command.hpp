// What bnn2cnf does: a query in, a formula and its map out.
#pragma once

#include "tools/common/program.hpp"

namespace bnn {

OptionGroup formula_options();

void compile_to_files(const Arguments& arguments);

}  // namespace bnn
