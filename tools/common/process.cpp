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
#include <vector>

#include "formats/stream/descriptor.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"
#include "tools/common/session.hpp"

namespace bnn {

namespace {

constexpr std::size_t kMostCommandOutput = 1 << 30;
constexpr std::size_t kKeptErrorBytes = 1 << 10;
constexpr int kPollMilliseconds = 10;
constexpr int kFirstSpareDescriptor = 10;

// A wrapper such as timeout(1) starts a group of its own, but stays in the session.
constexpr const char* kWatchdogScript = R"sh(
read session || exit
read end
kill -9 -$session
for file in /proc/[0-9]*/stat; do
  read -r line <$file && set -- ${line##*) } && [ "$4" = $session ] && kill -9 -$3
done)sh";

// Above the numbers that a child's descriptors get, so that placing one never closes another.
Descriptor spare_descriptor(int number) {
  const Descriptor original(number);
  Descriptor moved(number < 0 ? -1 : fcntl(number, F_DUPFD_CLOEXEC, kFirstSpareDescriptor));
  if (!moved.is_open()) fail("cannot start a command: {}", std::strerror(errno));
  return moved;
}

double in_seconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
}

struct Pipe {
  Pipe() {
    std::array<int, 2> ends = {-1, -1};
    const bool made = pipe2(ends.data(), O_CLOEXEC) == 0;
    read_end = spare_descriptor(made ? ends[0] : -1);
    write_end = spare_descriptor(ends[1]);
  }
  Descriptor read_end, write_end;
};

// A shell that leads a session, with `descriptors` as its 0, 1, 2 and so on.
class ShellSession {
 public:
  ShellSession(const std::string& script, const std::string& argument,
               const std::vector<int>& descriptors) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int number = 0; number < descriptors.size(); ++number) {
      posix_spawn_file_actions_adddup2(&actions, descriptors[number], number);
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
    const std::array words = {
        "sh", "-c", script.c_str(), "sh", argument.c_str(), static_cast<const char*>(nullptr)};
    const int error = posix_spawn(&leader_, "/bin/sh", &actions, &attributes,
                                  const_cast<char* const*>(words.data()), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) fail("cannot start /bin/sh: {}", std::strerror(error));
  }
  ShellSession(const ShellSession&) = delete;
  ShellSession& operator=(const ShellSession&) = delete;
  ~ShellSession() { end(); }

  // The leader is not collected here: its number must stay taken until the group is killed.
  bool leader_has_ended() const {
    siginfo_t info{};
    return waitid(P_PID, leader_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
  }

  void end() {
    if (leader_ == 0) return;
    const SessionUse use = session_use(leader_);
    kill(-leader_, SIGKILL);
    for (const pid_t group : use.groups) kill(-group, SIGKILL);
    rusage usage{};
    while (wait4(leader_, &status, 0, &usage) < 0 && errno == EINTR) {
    }
    // The first is finer, but lacks the processes that were still running.
    cpu_seconds =
        std::max(in_seconds(usage.ru_utime) + in_seconds(usage.ru_stime), use.cpu_seconds);
    leader_ = 0;
  }

  double cpu_seconds_so_far() const { return session_use(leader_).cpu_seconds; }

  int status = 0;
  double cpu_seconds = 0;

 private:
  pid_t leader_ = 0;
};

// Gathers standard output, and the end of standard error.
class OutputCollector {
 public:
  OutputCollector(int output, int errors) : streams_{{{output, POLLIN, 0}, {errors, POLLIN, 0}}} {}

  // Says whether anything happened in that time.
  bool collect(int milliseconds) {
    // With both streams closed the command is about to end, and nothing would wake us.
    if (streams_[0].fd < 0 && streams_[1].fd < 0) milliseconds = std::min(milliseconds, 1);
    if (poll(streams_.data(), streams_.size(), milliseconds) <= 0) return false;
    take(streams_[0], output);
    take(streams_[1], errors);
    if (errors.size() > kKeptErrorBytes) errors.erase(0, errors.size() - kKeptErrorBytes);
    if (output.size() > kMostCommandOutput) fail("a command printed more than 1 GiB; quieten it");
    return true;
  }

  std::string output, errors;

 private:
  static void take(pollfd& stream, std::string& text) {
    if (stream.revents == 0) return;
    std::array<char, 1 << 16> block;
    const ssize_t size = read(stream.fd, block.data(), block.size());
    if (size > 0) text.append(block.data(), size);
    if (size == 0 || (size < 0 && errno != EINTR)) stream.fd = -1;
  }

  std::array<pollfd, 2> streams_;
};

}  // namespace

ProcessResult run_command(const std::string& command, const ProcessLimits& limits,
                          const std::filesystem::path& standard_input) {
  using End = ProcessResult::End;
  const Descriptor input = spare_descriptor(open(standard_input.c_str(), O_RDONLY | O_CLOEXEC));
  const Descriptor nowhere = spare_descriptor(open("/dev/null", O_WRONLY | O_CLOEXEC));
  Pipe lifeline, output, errors;
  const ShellSession watchdog(kWatchdogScript, "",
                              {lifeline.read_end.get(), nowhere.get(), nowhere.get()});

  const std::string memory_limit =
      limits.mebibytes > 0 ? fmt::format("ulimit -v {};", limits.mebibytes * 1024) : "";
  const auto start = std::chrono::steady_clock::now();
  ShellSession group(
      fmt::format("echo $$ >&3; {} exec /bin/sh -c \"$1\" 3>&-", memory_limit), command,
      {input.get(), output.write_end.get(), errors.write_end.get(), lifeline.write_end.get()});
  output.write_end = Descriptor();
  errors.write_end = Descriptor();

  ProcessResult result;
  OutputCollector collector(output.read_end.get(), errors.read_end.get());
  double next_cpu_check = limits.cpu_seconds;
  while (result.end == End::Exited) {
    collector.collect(kPollMilliseconds);
    result.wall_seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (group.leader_has_ended()) break;
    if (result.wall_seconds >= limits.seconds) result.end = End::TimedOut;
    if (result.wall_seconds >= next_cpu_check) {
      const double left = limits.cpu_seconds - group.cpu_seconds_so_far();
      if (left <= 0) result.end = End::TimedOut;
      next_cpu_check = result.wall_seconds + left;
    }
    if (limits.stop != nullptr && *limits.stop) result.end = End::Stopped;
  }
  group.end();
  while (collector.collect(0)) {
  }

  if (result.end == End::Exited && WIFSIGNALED(group.status)) result.end = End::Signalled;
  result.status = WIFSIGNALED(group.status) ? WTERMSIG(group.status) : WEXITSTATUS(group.status);
  result.cpu_seconds = group.cpu_seconds;
  result.output = std::move(collector.output);
  result.last_error = split(trim(collector.errors), '\n').back();
  return result;
}

std::string shell_quote(std::string_view word) {
  constexpr std::string_view kHarmless =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/";
  if (!word.empty() && word.find_first_not_of(kHarmless) == std::string_view::npos) {
    return std::string(word);
  }
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::string command_on_file(std::string_view command, const std::filesystem::path& file) {
  const std::string word = shell_quote(std::filesystem::absolute(file).string());
  std::string line(trim(command));
  std::size_t place = line.find("{}");
  if (place == std::string::npos) return line + " " + word;
  for (; place != std::string::npos; place = line.find("{}", place + word.size())) {
    line.replace(place, 2, word);
  }
  return line;
}

}  // namespace bnn
