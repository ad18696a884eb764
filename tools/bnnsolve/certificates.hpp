// bnnsolve's --proof and --archive.
#pragma once

#include "formats/archive/pack.hpp"
#include "lib/search/solve.hpp"
#include "tools/common/program.hpp"

namespace bnn {

OptionGroup certificate_options();

CertificatePaths certificate_paths(const Arguments& arguments);

// Writes the files that were asked for.  An archive's proof is
// checked, which becomes the answer's evidence.
void certify(const Arguments& arguments, const LoadedQuery& loaded, Answer& answer,
             const SolveOptions& options);

}  // namespace bnn
