#include "formats/spec/index_list.hpp"

#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

bool looks_like_index_list(std::string_view text) {
  return text.find_first_not_of("0123456789,- ") == std::string_view::npos && text != "-";
}

std::vector<std::int64_t> parse_index_list(std::string_view text, std::int64_t count,
                                           const std::string& owner, const std::string& place) {
  std::vector<std::int64_t> indices;
  std::vector<bool> taken(count);
  for (const std::string_view piece : split(text, ',')) {
    const auto ends = split(piece, '-');
    const std::int64_t first = parse_integer(ends.front()).value_or(-1);
    const std::int64_t last = parse_integer(ends.back()).value_or(-1);
    if (ends.size() > 2 || first < 0 || last < first) {
      fail("{}: found '{}'; give numbers and rising ranges, such as 7 or 3,10-12", place,
           excerpt(piece));
    }
    if (last >= count) fail("{}: found {}, but {} are 0 to {}", place, last, owner, count - 1);
    for (std::int64_t index = first; index <= last; ++index) {
      if (!taken[index]) indices.push_back(index);
      taken[index] = true;
    }
  }
  return indices;
}

}  // namespace bnn
