// One solver on one query, and the judgement of what it says.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "lib/search/solve.hpp"
#include "tools/bnnbench/family.hpp"

namespace bnn {

struct Contender {
  std::string name;
  // As for run_outside_solver. Without a command, the engine runs in this process.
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
  double grace_seconds = 0;
};

struct Attempt {
  enum class Status { Solved, Unknown, Timeout, Error, Wrong };

  Status status = Status::Unknown;
  Answer answer;
  double seconds = 0;  // on the limits' clock
  double cpu_seconds = 0;
  std::optional<double> check_seconds;  // of its proof
  std::uintmax_t proof_bytes = 0;
  std::string formula_sha256;  // before shuffling
};

// solver, with its placeholders.
Option solver_option(bool repeatable);
// time-limit, then clock, memory-limit and grace, and what they say.
std::vector<Option> limit_options();
RunLimits read_limits(const Arguments& arguments);

// These fail when they are stopped, and when the command does not exist.
Attempt attempt_instance(const Contender& contender, const Family& family, const Row& instance,
                         const VariableMap& map, const RunLimits& limits);
// For an engine, or a command with a variant.
Attempt attempt_query(const Contender& contender, const Query& query, const RunLimits& limits);

// The row of results.csv. An answer that contradicts the instance's row is marked as wrong.
Row result_row(const Row& instance, const Contender& contender, const RunLimits& limits,
               const Attempt& attempt);
// The row's name in the journal.
std::string run_key(const Row& instance, const Contender& contender);

}  // namespace bnn
