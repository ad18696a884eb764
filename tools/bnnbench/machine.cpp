#include "tools/bnnbench/machine.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>

#include "formats/stream/text.hpp"

namespace bnn {

const std::string& machine_text() {
  static const std::string text = [] {
    utsname system{};
    uname(&system);
    std::string processor = system.machine;
    std::ifstream processors("/proc/cpuinfo");
    for (std::string line; std::getline(processors, line);) {
      if (line.starts_with("model name")) processor = trim(line.substr(line.find(':') + 1));
    }
    const auto bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    return fmt::format("{}, {} cores, {:.0f} GiB, {}", processor, sysconf(_SC_NPROCESSORS_ONLN),
                       bytes / (1 << 30), system.sysname);
  }();
  return text;
}

}  // namespace bnn
