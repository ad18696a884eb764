// An archive's README.txt: the claim, and the commands that check these very members.
#pragma once

#include <string>

#include "formats/archive/manifest.hpp"

namespace bnn {

// `compile_options` make bnn2cnf write the archive's formula.cnf; empty if none do.
std::string readme_text(const Manifest& manifest, const MemberNames& names,
                        const std::string& compile_options);

}  // namespace bnn
