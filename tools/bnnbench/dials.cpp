#include "tools/bnnbench/dials.hpp"

#include <set>

#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

constexpr std::size_t kMostSettings = 100'000;

void refuse_many(std::size_t settings, const std::string& name) {
  if (settings > kMostSettings)
    fail("--{}: the lists make more than {} settings, which is the limit", name, kMostSettings);
}

}  // namespace

std::vector<std::string> dial_values(const std::string& name, const std::string& list) {
  std::vector<std::string> values;
  std::set<std::string> seen;
  const auto add = [&](const std::string& value) {
    if (seen.insert(value).second) values.push_back(value);
    refuse_many(values.size(), name);
  };
  for (const std::string_view piece : split(list, ',')) {
    const auto parts = split(piece, ':'), ends = split(parts.front(), '-');
    const auto first = parse_integer(ends.front()), last = parse_integer(ends.back());
    if (ends.size() != 2 || !first || !last) {
      add(std::string(piece));  // the option's own reader judges it
      continue;
    }
    const std::int64_t step = parts.size() == 1 ? 1 : parse_integer(parts.back()).value_or(0);
    if (parts.size() > 2 || step <= 0)
      fail("--{}: found '{}'; give a range with a step as in 20-100:10", name, excerpt(piece));
    for (std::int64_t taken = 0; taken <= std::abs(*last - *first) / step; ++taken)
      add(std::to_string(*first + (*last < *first ? -taken : taken) * step));
  }
  return values;
}

std::vector<std::vector<Setting>> settings_along(const std::string& dial, const Setting& lists) {
  std::vector<std::vector<Setting>> series = {{Setting()}};
  for (const auto& [name, list] : lists) {
    const std::vector<std::string> values = dial_values(name, list);
    refuse_many(series.size() * series.front().size() * values.size(), name);
    std::vector<std::vector<Setting>> longer;
    for (const std::vector<Setting>& settings : series) {
      for (const std::string& value : values) {
        if (name != dial || &value == &values.front()) longer.emplace_back();
        for (const Setting& setting : settings) longer.back().emplace_back(setting)[name] = value;
      }
    }
    series = std::move(longer);
  }
  return series;
}

std::string setting_text(const Setting& setting) {
  std::vector<std::string> words;
  for (const auto& [name, value] : setting) words.push_back(fmt::format("{}={}", name, value));
  return join(words, " ");
}

}  // namespace bnn
