// Query options from text, as flags and the cells of a table spell them.
#pragma once

#include <fmt/format.h>

#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"
#include "lib/query/description.hpp"
#include "lib/query/names.hpp"

namespace bnn {

// Paths are relative to `folder`. An option that may be repeated gains one more value.
void set_option(Description& description, const QueryOption& option, std::string_view text,
                const std::filesystem::path& folder = {});

// What joins a list into the option's text.
inline const char* list_separator(const QueryOption& option) {
  return option.holds<Interval>() ? ":" : option.holds<Rectangle>() ? "x" : ",";
}

std::vector<std::string> option_names();

// One integer, or two rising ones with the separator between them.
std::optional<Interval> parse_ends(std::string_view text, char separator);

// In any letter case.
template <typename Enum>
Enum parse_name(std::string_view text, const std::string& place) {
  if (const auto value = find_named<Enum>(lower_case(trim(text)))) return *value;
  fail("{}: found '{}'; give one of {}", place, excerpt(text), fmt::join(all_names<Enum>(), ", "));
}

}  // namespace bnn
