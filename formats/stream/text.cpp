#include "formats/stream/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <numeric>

#include "lib/base/error.hpp"

namespace bnn {

namespace {

template <typename Number>
std::optional<Number> parse_whole_text(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::size_t edit_distance(std::string_view first, std::string_view second) {
  std::vector<std::size_t> row(second.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : first) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced = diagonal + (letter == second[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view plain_text(std::string_view bytes, std::string_view name) {
  if (bytes.find('\0') != std::string_view::npos) {
    fail("{}: this is binary data or UTF-16, not plain text; save it as UTF-8", name);
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  return bytes;
}

std::string_view trim(std::string_view text) {
  // Not the locale's blanks, which cost a look-up for each cell of a table.
  return boost::trim_copy_if(
      text, [](char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); });
}

std::string lower_case(std::string_view text) {
  return boost::to_lower_copy(std::string(text), std::locale::classic());
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  boost::split(pieces, text, [&](char letter) { return letter == separator; });
  std::transform(pieces.begin(), pieces.end(), pieces.begin(), trim);
  return pieces;
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  return fmt::to_string(fmt::join(pieces, separator));
}

std::string on_one_line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, '?');
  return text;
}

std::string aligned_text(const TextTable& table, std::string_view indent) {
  std::vector<std::string> lines(table.size(), std::string(indent));
  for (std::size_t column = 0; column < table.front().size(); ++column) {
    std::size_t width = 0;
    for (const auto& row : table) width = std::max(width, row[column].size());
    for (std::size_t i = 0; i < table.size(); ++i) {
      const std::string cell = on_one_line(table[i][column]);
      lines[i] +=
          column == 0 ? fmt::format("{:<{}}", cell, width) : fmt::format("  {:>{}}", cell, width);
    }
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return join(lines, "\n") + "\n";
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  return std::string(text.substr(0, kLongest)) + (text.size() > kLongest ? "..." : "");
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return parse_whole_text<std::int64_t>(text);
}

std::optional<double> parse_number(std::string_view text) {
  const auto value = parse_whole_text<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::string suggestion(std::string_view misspelt, std::span<const std::string> names) {
  const std::string typed = lower_case(excerpt(misspelt));
  std::string best;
  std::size_t best_distance = std::max<std::size_t>(typed.size() / 3, 2) + 1;
  for (const std::string& name : names) {
    const bool abbreviated = typed.size() >= 3 && name != typed && name.starts_with(typed);
    const std::size_t distance = abbreviated ? 1 : edit_distance(typed, name);
    if (distance >= best_distance || distance >= name.size()) continue;
    best = name;
    best_distance = distance;
  }
  return best.empty() ? "" : fmt::format("; did you mean '{}'?", best);
}

}  // namespace bnn
