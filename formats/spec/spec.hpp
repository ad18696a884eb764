// TOML specs: the query options as a file.
#pragma once

#include <filesystem>
#include <string_view>

#include "tools/common/program.hpp"

namespace bnn {

// The options in the text of the spec at `path`, as if they were flags. Its paths are relative to
// that folder.
Arguments parse_spec(std::string_view text, const std::filesystem::path& path);

// "MODEL SPEC flags" with the spec's options among the flags, which go first. A VNN-LIB file
// becomes the option `vnnlib`. The result has the model as its only positional argument.
Arguments with_spec(const Arguments& arguments);

}  // namespace bnn
