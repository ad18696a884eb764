// Small pieces of text handling that every reader needs.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bnn {

// The bytes without a byte order mark. Refuses, under `name`, what is not 8-bit text.
std::string_view plain_text(std::string_view bytes, std::string_view name);

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
// The pieces between separators, trimmed; at least one.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> pieces, std::string_view separator);
// Control characters become '?', so that a name can neither break a line nor steer a terminal.
std::string on_one_line(std::string text);

// The first row is the header.
using TextTable = std::vector<std::vector<std::string>>;
// A line for each row, with the first column on the left and the others flush right.
std::string aligned_text(const TextTable& table, std::string_view indent = "");

// The start of a text that may be long, for a message.
std::string excerpt(std::string_view text);

// The whole text as a decimal number, with an optional sign; infinities and NaN are no numbers.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_number(std::string_view text);

// "; did you mean 'x'?" for the name nearest to a misspelt one, or nothing if none is near.
std::string suggestion(std::string_view misspelt, std::span<const std::string> names);

}  // namespace bnn
