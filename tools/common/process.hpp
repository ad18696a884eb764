// Running other people's programs.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>

#include "formats/stream/scanner.hpp"

namespace bnn {

struct ProcessLimits {
  double seconds = std::numeric_limits<double>::infinity();  // of wall time
  std::int64_t mebibytes = 0;                                // of address space; 0 for any
  // Of all its processes together. It is not checked before as much wall time has passed.
  double cpu_seconds = std::numeric_limits<double>::infinity();
  std::int64_t output_bytes = 1 << 30;
  double grace_seconds = 0;  // from SIGTERM at a time limit to SIGKILL
};

struct ProcessResult {
  enum class End { Exited, Signalled, TimedOut, Stopped, Flooded };

  End end = End::Exited;
  int status = 0;                       // the exit code (127: no such command), or the signal
  std::string last_error, last_output;  // of each stream: a late line with "error", or the last
  double wall_seconds = 0;
  double cpu_seconds = 0;
};

// Runs a command with /bin/sh in a session of its own. `read` gets its standard output as it comes,
// and what it leaves is dropped. When the call returns, or this process dies in any way, the whole
// session is killed. Safe to call from several threads.
ProcessResult run_command(const std::string& command, const ProcessLimits& limits,
                          const std::function<void(const ByteSource&)>& read);

}  // namespace bnn
