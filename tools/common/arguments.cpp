#include <algorithm>

#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"
#include "tools/common/program.hpp"

namespace bnn {

std::string Arguments::place(const std::string& name) const {
  const auto origin = origins.find(name);
  return origin == origins.end() ? "--" + name : origin->second + ": " + name;
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  const auto found = options.find(name);
  if (found == options.end() || found->second.empty()) return std::nullopt;
  return found->second.back();
}

std::optional<std::int64_t> Arguments::integer(const std::string& name, std::int64_t low,
                                               std::int64_t high) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const auto value = parse_integer(trim(*given));
  if (!value || *value < low || *value > high) {
    fail("{}: found '{}'; give a whole number from {} to {}", place(name), excerpt(*given), low,
         high);
  }
  return value;
}

std::optional<double> Arguments::number(const std::string& name, double low, double high) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const auto value = parse_number(trim(*given));
  if (!value || *value < low || *value > high) {
    fail("{}: found '{}'; give a number from {:g} to {:g}", place(name), excerpt(*given), low,
         high);
  }
  return value;
}

std::optional<std::size_t> Arguments::choice(const std::string& name,
                                             const std::vector<std::string>& names) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const auto found = std::find(names.begin(), names.end(), lower_case(trim(*given)));
  if (found == names.end()) {
    fail("{}: found '{}'; give one of {}", place(name), excerpt(*given), join(names, ", "));
  }
  return found - names.begin();
}

}  // namespace bnn
