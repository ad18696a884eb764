#pragma once

#include "formats/proof/check_proof.hpp"
#include "tools/common/program.hpp"

namespace bnn {

// Of the first two positional arguments, a CNF and its proof.
std::string check_cnf_proof(const Arguments& arguments, const CheckOptions& options);

Command check_command();

}  // namespace bnn
