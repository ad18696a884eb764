// gzip, xz, zstd and bzip2, each by its own library. libarchive's filters will not do: they skip
// gzip's checksum, write none for zstd, and take a damaged second member for the end of the file.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

namespace bnn {

// Packs or unpacks one member of a file, with its checksum.
class Codec {
 public:
  enum class Status { More, End, Damaged };

  Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;

  // Drops from both views what it has read or filled. `last` tells a packer to end the member.
  virtual Status step(std::string_view& input, std::span<char>& room, bool last) = 0;
};

struct Compression {
  std::string_view name, ending;
  bool (*starts)(std::string_view bytes);
  std::unique_ptr<Codec> (*packer)();
  std::unique_ptr<Codec> (*unpacker)();
};

// So many first bytes tell the compression.
inline constexpr std::size_t kSignatureBytes = 10;

// The compression that a file's ending asks for, or null.
const Compression* compression_of(const std::filesystem::path& path);
// The compression of a file that starts with these bytes, or null.
const Compression* compression_starting(std::string_view bytes);

}  // namespace bnn
