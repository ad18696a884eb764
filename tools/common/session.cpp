#include "tools/common/session.hpp"

#include <fcntl.h>

#include <array>
#include <filesystem>

#include "formats/stream/descriptor.hpp"
#include "formats/stream/text.hpp"

namespace bnn {

SessionUse session_use(pid_t session) {
  // Positions in /proc/PID/stat after the command's name; see proc(5).
  constexpr std::size_t kGroupField = 2, kFirstTimeField = 11, kTimeFields = 4;
  SessionUse use;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", absent)) {
    const auto pid = parse_integer(entry.path().filename().string());
    if (!pid || getsid(static_cast<pid_t>(*pid)) != session) continue;
    const Descriptor file(open((entry.path() / "stat").c_str(), O_RDONLY | O_CLOEXEC));
    std::array<char, 1024> text;
    const ssize_t size = read(file.get(), text.data(), text.size());
    const std::string_view line(text.data(), size > 0 ? size : 0);
    const auto fields = split(trim(line.substr(line.rfind(')') + 1)), ' ');
    if (fields.size() < kFirstTimeField + kTimeFields) continue;
    if (const auto group = parse_integer(fields[kGroupField]); group > 1) use.groups.insert(*group);
    for (const std::string_view ticks : std::span(fields).subspan(kFirstTimeField, kTimeFields)) {
      use.cpu_seconds +=
          parse_number(ticks).value_or(0) / static_cast<double>(sysconf(_SC_CLK_TCK));
    }
  }
  return use;
}

}  // namespace bnn
