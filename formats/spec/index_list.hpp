#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace bnn {

// Whether the text has only the characters of a list like "3,10-12".
bool looks_like_index_list(std::string_view text);

// The list's numbers in order, each once. All must lie below `count`; `owner` and `place` are for
// messages, such as "the model's inputs" and "--mask".
std::vector<std::int64_t> parse_index_list(std::string_view text, std::int64_t count,
                                           const std::string& owner, const std::string& place);

}  // namespace bnn
