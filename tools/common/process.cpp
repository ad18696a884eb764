// A process that is killed cannot clean up, so a second child, the watchdog, does it. The watchdog
// reads the command's session from a pipe whose other end we hold, waits for that pipe to close,
// which it does however we end, and then kills the session's process groups.
#include "tools/common/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <map>
#include <set>

#include "formats/stream/descriptor.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/control.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

constexpr std::size_t kKeptBytes = 1 << 10;
constexpr int kPollMilliseconds = 10;

// A wrapper such as timeout(1) starts a group of its own, but stays in the session.
constexpr const char* kWatchdogScript = R"sh(exec >/dev/null 2>&1
read session || exit
read end
kill -9 -$session
for file in /proc/[0-9]*/stat; do
  read -r line <$file && set -- ${line##*) } && [ "$4" = $session ] && kill -9 -$3
done)sh";

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot make a pipe: {}", std::strerror(errno));
    read_end = Descriptor(ends[0]);
    write_end = Descriptor(ends[1]);
  }

  // Reads if poll() has seen an event, and closes the pipe at its end.
  std::size_t take(const pollfd& polled, std::span<char> buffer) {
    if (polled.revents == 0) return 0;
    const ssize_t size = read(read_end.get(), buffer.data(), buffer.size());
    if (size == 0 || (size < 0 && errno != EINTR)) read_end = Descriptor();
    const std::string_view taken(buffer.data(), std::max<ssize_t>(size, 0));
    tail += taken.substr(taken.size() - std::min(taken.size(), kKeptBytes));
    tail.erase(0, tail.size() - std::min(tail.size(), kKeptBytes));
    return taken.size();
  }

  bool is_open() const { return read_end.get() >= 0; }
  // An error may be followed by advice on usage.
  std::string last_message() const {
    std::string_view message;
    const auto is_error = [](std::string_view line) {
      return lower_case(line).find("error") != std::string::npos;
    };
    for (const std::string_view line : split(trim(tail), '\n')) {
      if (is_error(line) || !is_error(message)) message = line;
    }
    return std::string(message);
  }

  Descriptor read_end, write_end;
  std::string tail;
};

// A shell that leads a session. `descriptors` maps its numbers to ours.
class ShellSession {
 public:
  ShellSession(const std::string& script, const std::string& argument,
               const std::map<int, int>& descriptors) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const auto& [its, ours] : descriptors)
      posix_spawn_file_actions_adddup2(&actions, ours, its);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
    const std::array<const char*, 6> words = {"sh", "-c", script.c_str(), "sh", argument.c_str()};
    const int error = posix_spawn(&leader_, "/bin/sh", &actions, &attributes,
                                  const_cast<char* const*>(words.data()), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) fail("cannot start /bin/sh: {}", std::strerror(error));
  }
  ShellSession(const ShellSession&) = delete;
  ShellSession& operator=(const ShellSession&) = delete;
  ~ShellSession() {
    if (is_running()) end();
  }

  bool is_running() const { return leader_ != 0; }

  // The leader is not collected here: its number must stay taken until the group is killed.
  bool leader_has_ended() const {
    siginfo_t info{};
    return waitid(P_PID, leader_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
  }

  // Sends the signal (0 for none) to each of its groups, and gives its processor time so far.
  double signal_all(int signal) const {
    // Positions in /proc/PID/stat after the command's name; see proc(5).
    constexpr std::size_t kGroupField = 2, kFirstTimeField = 11, kTimeFields = 4;
    std::set<pid_t> groups = {leader_};
    double ticks = 0;
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator("/proc", absent)) {
      const auto pid = parse_integer(entry.path().filename().string());
      if (!pid || getsid(static_cast<pid_t>(*pid)) != leader_) continue;
      std::string line;
      std::getline(std::ifstream(entry.path() / "stat"), line);
      const auto fields = split(trim(std::string_view(line).substr(line.rfind(')') + 1)), ' ');
      if (fields.size() < kFirstTimeField + kTimeFields) continue;
      if (const auto group = parse_integer(fields[kGroupField]); group > 1) groups.insert(*group);
      for (const std::string_view time : std::span(fields).subspan(kFirstTimeField, kTimeFields)) {
        ticks += parse_number(time).value_or(0);
      }
    }
    for (const pid_t group : groups) kill(-group, signal);
    return ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
  }

  // Kills what is left. Gives the leader's wait status and the session's processor time.
  std::pair<int, double> end() {
    const double seen = signal_all(SIGKILL);
    int status = 0;
    rusage usage{};
    TEMP_FAILURE_RETRY(wait4(leader_, &status, 0, &usage));
    leader_ = 0;
    // This time is finer, but lacks the processes that were still running.
    const double collected = 1e-6 * (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) +
                             usage.ru_utime.tv_sec + usage.ru_stime.tv_sec;
    return {status, std::max(collected, seen)};
  }

 private:
  pid_t leader_ = 0;
};

}  // namespace

ProcessResult run_command(const std::string& command, const ProcessLimits& limits,
                          const std::function<void(const ByteSource&)>& read) {
  using End = ProcessResult::End;
  Pipe output, errors, lifeline;  // in this order, placing one in the child never closes the next
  const ShellSession watchdog(kWatchdogScript, "", {{0, lifeline.read_end.get()}});
  const auto start = std::chrono::steady_clock::now();
  ShellSession session(
      fmt::format(
          "echo $$ >&3; {} exec /bin/sh -c \"$1\" 3>&- </dev/null",
          limits.mebibytes > 0 ? fmt::format("ulimit -v {};", limits.mebibytes * 1024) : ""),
      command,
      {{1, output.write_end.get()}, {2, errors.write_end.get()}, {3, lifeline.write_end.get()}});
  output.write_end = Descriptor();
  errors.write_end = Descriptor();

  ProcessResult result;
  std::int64_t printed = 0;
  double next_cpu_check = limits.cpu_seconds;
  double grace_end = 0;
  const auto end_if_due = [&] {
    const double now =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    const bool is_flooded = printed > limits.output_bytes;
    if (result.end == End::Exited) result.wall_seconds = now;
    if (result.end == End::Exited && !session.leader_has_ended()) {
      if (now >= next_cpu_check)
        next_cpu_check = now + (limits.cpu_seconds - session.signal_all(0));
      if (now >= std::min(limits.seconds, next_cpu_check)) {
        result.end = End::TimedOut;
        session.signal_all(SIGTERM);
        grace_end = now + limits.grace_seconds;
      }
      if (result.end == End::Exited && !is_flooded && !stopped()) return;
      if (result.end == End::Exited) result.end = is_flooded ? End::Flooded : End::Stopped;
    }
    // A script may die of the signal at once, while the solver that it started still prints.
    const bool is_busy = output.is_open() || errors.is_open() || !session.leader_has_ended();
    if (now < grace_end && is_busy && !is_flooded && !stopped()) return;
    const auto [status, cpu_seconds] = session.end();
    if (result.end == End::Exited && WIFSIGNALED(status)) result.end = End::Signalled;
    result.status = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    result.cpu_seconds = cpu_seconds;
  };

  const ByteSource source = [&](std::span<char> buffer) -> std::size_t {
    // A daemon that has left the session may print on for ever.
    while (session.is_running() || printed <= limits.output_bytes) {
      if (session.is_running()) end_if_due();
      std::array<pollfd, 2> polled = {
          {{output.read_end.get(), POLLIN, 0}, {errors.read_end.get(), POLLIN, 0}}};
      // With both pipes closed the command is about to end, and nothing would wake us.
      const int wait = output.is_open() || errors.is_open() ? kPollMilliseconds : 1;
      const int events = poll(polled.data(), polled.size(), session.is_running() ? wait : 0);
      if (events == 0 && !session.is_running()) break;
      errors.take(polled[1], buffer);
      const std::size_t size = output.take(polled[0], buffer);
      printed += static_cast<std::int64_t>(size);
      if (size > 0) return size;
    }
    return 0;
  };
  read(source);
  Scanner("", source).skip_to_end();
  if (printed > limits.output_bytes) result.end = End::Flooded;
  result.last_error = errors.last_message();
  result.last_output = output.last_message();
  return result;
}

}  // namespace bnn
