#include "tools/common/shard.hpp"

#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

Option shard_option(const std::string& jobs) {
  return {
      "shard", "I/N",
      fmt::format("take only part I of N of the {}; I runs from 0 to N-1, or from 1 to N", jobs)};
}

Shard read_shard(const Arguments& arguments) {
  constexpr std::int64_t kMostShards = 1'000'000;
  const std::string text = arguments.text("shard").value_or("0/1");
  const auto parts = split(text, '/');
  const std::int64_t index = parse_integer(parts.front()).value_or(-1);
  const std::int64_t count = parse_integer(parts.back()).value_or(0);
  if (parts.size() != 2 || count < 1 || count > kMostShards || index < 0 || index > count) {
    fail("--shard: found '{}'; give I/N with I from 0 to N-1, such as 0/4", excerpt(text));
  }
  return {static_cast<int>(index % count), static_cast<int>(count)};
}

}  // namespace bnn
