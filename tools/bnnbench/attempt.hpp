// One solver on one query, and the judgement of what it says.
#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>

#include "tools/bnnbench/journal.hpp"
#include "tools/bnnbench/variant.hpp"

#include "formats/map/variable_map.hpp"
#include "lib/search/solve.hpp"

namespace bnn {

struct Contender {
  std::string name;
  // Gets the formula in place of "{}" or at its end. With "{out}", its answer is read from that
  // file. Without a command, the engine runs in this process.
  std::string command;
  Engine engine = Engine::Auto;
  Encoding engine_encoding = Encoding::Auto;
  std::optional<Variant> variant;       // to write the query anew, and not use the family's file
  std::optional<double> salient_first;  // tries this fraction of the inputs first
};

struct RunLimits {
  double seconds = 0;
  std::int64_t mebibytes = 0;
  bool cpu_clock = false;  // times and the limit are processor time, not wall time
};

struct Attempt {
  enum class Status { Solved, Unknown, Timeout, Error, Wrong };

  Status status = Status::Unknown;
  Answer answer;
  double seconds = 0;  // on the limits' clock
  double cpu_seconds = 0;
  std::string formula_sha256;  // before shuffling
};

// solver, with its placeholders.
Option solver_option(bool repeatable);
// time-limit, clock and memory-limit, and what they say.
std::vector<Option> limit_options();
RunLimits read_limits(const Arguments& arguments);

// These fail when they are stopped, and when the command does not exist.
Attempt attempt_file(const Contender& contender, const std::filesystem::path& formula,
                     const VariableMap& map, const RunLimits& limits);
// For an engine, or a command with a variant.
Attempt attempt_query(const Contender& contender, const Query& query, const RunLimits& limits);

// The row of results.csv. An answer that contradicts the instance's row is marked as wrong.
Row result_row(const Row& instance, const Contender& contender, const RunLimits& limits,
               const Attempt& attempt);
// The row's name in the journal.
std::string run_key(const Row& instance, const Contender& contender);

}  // namespace bnn
