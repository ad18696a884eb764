// TOML specs: the query options as a file.
#pragma once

#include "lib/query/description.hpp"

namespace bnn {

// Sets the options that the description leaves open, from the text of the spec at `path`. Its
// paths are relative to that folder.
Description parse_spec(std::string_view text, const std::filesystem::path& path,
                       Description description = {});
// The same from a file. A VNN-LIB file becomes the option `vnnlib`.
Description read_spec(const std::filesystem::path& path, Description description = {});

std::string spec_text(const Description& description);

}  // namespace bnn
