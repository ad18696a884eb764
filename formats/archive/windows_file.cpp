#include "formats/archive/windows_file.hpp"

#include <cstdint>

#include "formats/map/json.hpp"
#include "formats/stream/input.hpp"

namespace bnn {
namespace {

constexpr std::uint64_t kMostWindowBytes = 100'000'000;

}  // namespace

std::string windows_text(const LogitWindows& windows) {
  const auto window_json = [](const LogitWindows::value_type& window) {
    return Json{
        {"copy", window.first.first}, {"logit", window.first.second}, {"entries", window.second}};
  };
  return json_text({{"windows", json_array(windows, window_json)}});
}

LogitWindows read_windows(const std::filesystem::path& path) {
  LogitWindows windows;
  const JsonField file =
      JsonField::parse(read_file(path, kMostWindowBytes), path.filename().string());
  for (const JsonField& field : file["windows"].elements()) {
    const auto number = [&](const char* key) {
      return static_cast<int>(field[key].integer({0, INT32_MAX}));
    };
    const std::vector<JsonField> ends = field["entries"].elements(2);
    const std::int64_t low = ends[0].integer({0, INT64_MAX});
    windows[{number("copy"), number("logit")}] = {low, ends[1].integer({low, INT64_MAX})};
  }
  return windows;
}

}  // namespace bnn
