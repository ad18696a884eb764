#include "tools/common/process.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <csignal>

#include "tests/support/environment.hpp"

namespace bnn::test {
namespace {

using End = ProcessResult::End;

// Leaves a background process that holds a lock for as long as it lives.
std::string holding_a_lock(const Scratch& scratch) {
  return fmt::format("exec 9>{}; flock 9; timeout 600 sleep 600 & sleep 0.02; ",
                     shell_quote((scratch / "lock").string()));
}

bool lock_is_released(const Scratch& scratch) {
  return scratch.has("lock") && scratch.run("flock -w 20 lock true").status == 0;
}

TEST(Process, ReportsOutputAndHowItEnded) {
  const Scratch scratch;
  const ProcessResult result = run_command("cat; seq 100000; echo a >&2; echo last >&2; exit 20",
                                           {}, scratch.write("in", "given\n"));
  EXPECT_EQ(result.end, End::Exited);
  EXPECT_EQ(result.status, 20);
  EXPECT_TRUE(result.output.starts_with("given\n1\n") && result.output.ends_with("\n100000\n"));
  EXPECT_EQ(result.last_error, "last");
  EXPECT_EQ(run_command("kill -ABRT $$").end, End::Signalled);
  EXPECT_EQ(run_command("no-such-solver").status, 127);
  EXPECT_EQ(run_command("ulimit -v", {.mebibytes = 100}).output, "102400\n");
}

TEST(Process, NothingOutlivesTheCall) {
  const Scratch scratch;
  EXPECT_EQ(run_command(holding_a_lock(scratch) + "exit").end, End::Exited);
  EXPECT_TRUE(lock_is_released(scratch));
  EXPECT_EQ(run_command(holding_a_lock(scratch) + "wait", {.seconds = 0.05}).end, End::TimedOut);
  EXPECT_TRUE(lock_is_released(scratch));
  const std::atomic<bool> stop = true;
  EXPECT_EQ(run_command(holding_a_lock(scratch) + "wait", {.stop = &stop}).end, End::Stopped);
  EXPECT_TRUE(lock_is_released(scratch));
}

TEST(Process, NothingOutlivesAKilledCaller) {
  const Scratch scratch;
  EXPECT_EXIT(run_command(holding_a_lock(scratch) + "kill -9 $PPID; wait"),
              testing::KilledBySignal(SIGKILL), "");
  EXPECT_TRUE(lock_is_released(scratch));
}

TEST(Process, CountsTheProcessorTimeOfAKilledCommand) {
  const ProcessResult result = run_command("yes >/dev/null; :", {.cpu_seconds = 0.05});
  EXPECT_EQ(result.end, End::TimedOut);
  EXPECT_GE(result.cpu_seconds, 0.05);
}

TEST(Process, FileNamesStayOneWord) {
  const std::string name = "/a b/'c'\"$(d)`e`;{}<=\n";
  EXPECT_EQ(run_command(command_on_file("printf %s", name)).output, name);
  EXPECT_EQ(run_command(command_on_file("printf %s {} {}", name)).output, name + name);
}

}  // namespace
}  // namespace bnn::test
