// The texts that are made from a program's option tables.
#pragma once

#include <string>

#include "tools/common/program.hpp"

namespace bnn {

// For one command, or without one the list of commands.
std::string help_text(const ProgramDescription& program, const Command* command);
std::string manual_page(const ProgramDescription& program);
std::string bash_completion(const ProgramDescription& program);

// Such as "bnnbench run".
std::string invocation(const ProgramDescription& program, const Command& command);

}  // namespace bnn
