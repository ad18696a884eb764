#include "tools/common/process.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "lib/base/control.hpp"
#include "tests/support/environment.hpp"
#include "tools/common/outside_solver.hpp"

namespace bnn::test {
namespace {

using End = ProcessResult::End;
using testing::HasSubstr;

struct Printed : ProcessResult {
  std::string output;
};

Printed run(const std::string& command, const ProcessLimits& limits = {}) {
  std::string output, block(4096, ' ');
  const ProcessResult result = run_command(command, limits, [&](const ByteSource& source) {
    while (const std::size_t size = source(block)) output.append(block, 0, size);
  });
  return {result, output};
}

// Leaves a background process that holds a lock for as long as it lives.
std::string holding_a_lock(const Scratch& scratch) {
  return fmt::format("exec 9>'{}'; flock 9; timeout 600 sleep 600 & sleep 0.02; ",
                     (scratch / "lock").string());
}

bool lock_is_released(const Scratch& scratch) {
  return scratch.has("lock") && scratch.run("flock -w 20 lock true").status == 0;
}

TEST(Process, ReportsOutputAndHowItEnded) {
  const Printed result = run("cat; seq 100000; seq 100000 >&2; echo last >&2; exit 20");
  EXPECT_EQ(result.end, End::Exited);
  EXPECT_EQ(result.status, 20);
  EXPECT_TRUE(result.output.starts_with("1\n2\n") && result.output.ends_with("\n100000\n"));
  EXPECT_EQ(result.last_error, "last");
  EXPECT_EQ(run("kill -ABRT $$").end, End::Signalled);
  EXPECT_EQ(run("no-such-solver").status, 127);
  EXPECT_EQ(run("ulimit -v", {.mebibytes = 100}).output, "102400\n");
}

TEST(Process, NothingOutlivesTheCall) {
  const Scratch scratch;
  EXPECT_EQ(run(holding_a_lock(scratch) + "exit").end, End::Exited);
  EXPECT_TRUE(lock_is_released(scratch));
  EXPECT_EQ(run(holding_a_lock(scratch) + "wait", {.seconds = 0.05}).end, End::TimedOut);
  EXPECT_TRUE(lock_is_released(scratch));
  {
    const Control control({.seconds = 0.05});
    EXPECT_EQ(run(holding_a_lock(scratch) + "wait").end, End::Stopped);
  }
  EXPECT_TRUE(lock_is_released(scratch));
}

TEST(Process, NothingOutlivesAKilledCaller) {
  const Scratch scratch;
  EXPECT_EXIT(run(holding_a_lock(scratch) + "kill -9 $PPID; wait"),
              testing::KilledBySignal(SIGKILL), "");
  EXPECT_TRUE(lock_is_released(scratch));
}

TEST(Process, CountsTheProcessorTimeOfAKilledCommand) {
  const Printed result = run("yes >/dev/null; :", {.cpu_seconds = 0.05});
  EXPECT_EQ(result.end, End::TimedOut);
  EXPECT_GE(result.cpu_seconds, 0.05);
}

TEST(OutsideSolver, FileNamesStayOneWord) {
  const Scratch scratch;
  const auto formula = scratch.write("a b'c'\"$(d)`e`;{}{out}<=\n/f", "s UNSATISFIABLE\n");
  for (const char* command : {"cat", "cat <{}", "cmp {} {} && cp {} {out}; echo s SATISFIABLE"}) {
    EXPECT_EQ(run_outside_solver(command, formula, {}).output.claim, Claim::Unsatisfiable);
  }
}

TEST(OutsideSolver, AfterAnOddEndOnlyAModelCounts) {
  const auto solve = [](const std::string& command) {
    return run_outside_solver(command + " #", "/f", {.output_bytes = 1 << 20});
  };
  const SolverRun best = solve("echo s OPTIMUM FOUND; echo c Models : 3; echo v 1 0; exit 11");
  EXPECT_TRUE(best.output.model && best.output.claim == Claim::Satisfiable && !best.output.count);
  for (const auto& [command, failure] : std::vector<std::pair<std::string, std::string>>{
           {"echo s UNKNOWN; exit 15", ""},
           {"echo s UNSATISFIABLE; exit 124", ""},
           {"echo s UNSATISFIABLE; echo disk full >&2; exit 1", "exit code 1 (disk full)"},
           {"echo s UNSATISFIABLE; kill -SEGV $$", "signal 11"},
           {"echo s NONSENSE; seq 100000", "'NONSENSE' is no verdict"},
           {"echo s UNSATISFIABLE; yes c", "quieten it"}}) {
    const SolverRun result = solve(command);
    EXPECT_EQ(result.output.claim, Claim::Unknown) << command;
    EXPECT_EQ(result.failure.empty(), failure.empty()) << command;
    EXPECT_THAT(result.failure, HasSubstr(failure));
  }
}

}  // namespace
}  // namespace bnn::test
