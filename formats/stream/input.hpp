// Reading files. "-" is standard input; gz, xz, zstd and bz2 are unpacked on the way.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "formats/stream/compression.hpp"
#include "formats/stream/descriptor.hpp"

namespace bnn {

class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  // Fills the start of the buffer and says how much; 0 at the end.
  std::size_t read(std::span<char> buffer);
  // Damage to such a file shows only at its end, where the checksum is.
  bool is_packed() const { return compression_ != nullptr; }

 private:
  std::size_t read_stored(std::span<char> buffer);
  bool has_pending();
  bool start_member();

  std::string name_;
  Descriptor file_;
  std::string block_;
  std::string_view pending_;  // in the block
  bool ended_ = false;        // a terminal would be read on past its end
  const Compression* compression_ = nullptr;
  std::unique_ptr<Codec> member_;  // null between two of them
};

// The whole content; more than `limit` unpacked bytes are refused.
std::string read_file(const std::filesystem::path& path, std::uint64_t limit);

// The ending that tells the format, in lower case: ".cnf" for "a.CNF.xz".
std::string format_ending(const std::filesystem::path& path);

}  // namespace bnn
