// An archive's windows.json: a list of `windows`, each with a `copy`, a `logit` and its `entries`.
#pragma once

#include <filesystem>
#include <string>

#include "lib/circuit/logit_windows.hpp"

namespace bnn {

std::string windows_text(const LogitWindows& windows);
LogitWindows read_windows(const std::filesystem::path& path);

}  // namespace bnn
