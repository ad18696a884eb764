#pragma once

#include <array>
#include <filesystem>
#include <string_view>

#include "formats/io/text.hpp"

namespace bnn {

struct Compression {
  std::string_view ending;
  const char* filter;  // libarchive's name
  const char* options;
};

// The fastest levels: at the usual ones, packing a formula takes far longer than making it.
inline constexpr std::array<Compression, 5> kCompressions = {{
    {".gz", "gzip", "compression-level=1,!timestamp"},
    {".tgz", "gzip", "compression-level=1,!timestamp"},
    {".xz", "xz", "compression-level=0"},
    {".zst", "zstd", "compression-level=1"},
    {".bz2", "bzip2", "compression-level=1"},
}};

// The compression that a file's ending asks for, or null.
inline const Compression* compression_of(const std::filesystem::path& path) {
  const std::string ending = lower_case(path.extension().string());
  for (const Compression& compression : kCompressions) {
    if (compression.ending == (ending == ".zstd" ? ".zst" : ending)) return &compression;
  }
  return nullptr;
}

}  // namespace bnn
