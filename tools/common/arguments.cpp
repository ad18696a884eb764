#include <algorithm>

#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"
#include "tools/common/program.hpp"

namespace bnn {

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? options.at(name) : std::vector<std::string>();
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  return has(name) ? std::optional(options.at(name).back()) : std::nullopt;
}

void Arguments::refuse(const std::string& name, bool clashes, std::string_view reason) const {
  if (has(name) && clashes) fail("--{}: {}", name, reason);
}

std::optional<std::int64_t> Arguments::integer(const std::string& name, std::int64_t low,
                                               std::int64_t high) const {
  const auto given = text(name);
  return given ? std::optional(option_integer(name, *given, low, high)) : std::nullopt;
}

std::int64_t option_integer(const std::string& name, std::string_view text, std::int64_t low,
                            std::int64_t high) {
  const auto value = parse_integer(trim(text));
  if (!value || *value < low || *value > high) {
    fail("--{}: found '{}'; give a whole number from {} to {}", name, excerpt(text), low, high);
  }
  return *value;
}

std::optional<double> Arguments::number(const std::string& name, double low, double high) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const auto value = parse_number(trim(*given));
  if (!value || *value < low || *value > high) {
    fail("--{}: found '{}'; give a number from {:g} to {:g}", name, excerpt(*given), low, high);
  }
  return value;
}

std::optional<std::string> Arguments::choice(const std::string& name,
                                             const std::vector<std::string>& names) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const auto found = std::find(names.begin(), names.end(), lower_case(trim(*given)));
  if (found == names.end()) {
    fail("--{}: found '{}'; give one of {}", name, excerpt(*given), join(names, ", "));
  }
  return *found;
}

}  // namespace bnn
