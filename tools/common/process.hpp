// Running other people's programs, such as solvers.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>

namespace bnn {

struct ProcessLimits {
  double seconds = std::numeric_limits<double>::infinity();  // of wall time
  std::int64_t mebibytes = 0;                                // of address space; 0 for any
  const std::atomic<bool>* stop = nullptr;
  // Of all its processes together. It is not checked before as much wall time has passed.
  double cpu_seconds = std::numeric_limits<double>::infinity();
};

struct ProcessResult {
  enum class End { Exited, Signalled, TimedOut, Stopped };

  End end = End::Exited;
  int status = 0;          // the exit code (127: no such command), or the signal
  std::string output;      // more than 1 GiB is an error
  std::string last_error;  // the last line on standard error
  double wall_seconds = 0;
  double cpu_seconds = 0;
};

// Runs a command with /bin/sh in a session of its own. When the call returns, or this
// process dies in any way, the whole session is killed. Safe to call from several threads.
ProcessResult run_command(const std::string& command, const ProcessLimits& limits = {},
                          const std::filesystem::path& standard_input = "/dev/null");

// One word for the shell, whatever it contains.
std::string shell_quote(std::string_view word);

// The command with the quoted path in place of each "{}", or after its end if it has none.
std::string command_on_file(std::string_view command, const std::filesystem::path& file);

}  // namespace bnn
