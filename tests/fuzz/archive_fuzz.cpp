#include "formats/archive/check_archive.hpp"
#include "tests/fuzz/fuzz.hpp"

// Past the hashes no mutation gets, so the manifest is also read by itself.
void bnn::test::fuzz(std::string_view bytes) {
  if (bytes.starts_with('{')) {
    parse_manifest(bytes);
    return;
  }
  const ByteSource tar = [&](std::span<char> buffer) {
    const std::size_t count = bytes.copy(buffer.data(), buffer.size());
    bytes.remove_prefix(count);
    return count;
  };
  check_archive(tar, [](std::string_view /*link*/, const std::string& /*finding*/) {},
                {.most_megabytes = 1});
}
