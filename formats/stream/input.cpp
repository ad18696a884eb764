#include "formats/stream/input.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {
constexpr std::size_t kReadBlock = 1 << 16;
}

InputFile::InputFile(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()), block_(kReadBlock, '\0') {
  file_ = Descriptor(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                 : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file_.is_open()) fail("{}: cannot read it: {}", name_, std::strerror(errno));
  std::size_t size = 0;
  while (size < kSignatureBytes && !ended_) size += read_stored(std::span(block_).subspan(size));
  pending_ = {block_.data(), size};
  compression_ = compression_starting(pending_);
}

std::size_t InputFile::read_stored(std::span<char> buffer) {
  if (ended_) return 0;
  const ssize_t size = TEMP_FAILURE_RETRY(::read(file_.get(), buffer.data(), buffer.size()));
  if (size < 0 && errno == EISDIR) fail("{}: this is a folder; name a file", name_);
  if (size < 0) fail("{}: cannot read it: {}", name_, std::strerror(errno));
  ended_ = size == 0;
  return size;
}

bool InputFile::has_pending() {
  if (pending_.empty()) pending_ = {block_.data(), read_stored(block_)};
  return !pending_.empty();
}

// Files may be joined, and padded with zeros. Anything else after a member is damage.
bool InputFile::start_member() {
  while (!member_ && has_pending()) {
    pending_.remove_prefix(std::min(pending_.find_first_not_of('\0'), pending_.size()));
    if (!pending_.empty()) member_ = compression_->unpacker();
  }
  return member_ != nullptr;
}

std::size_t InputFile::read(std::span<char> buffer) {
  if (buffer.empty()) return 0;
  if (!is_packed()) {
    if (pending_.empty()) return read_stored(buffer);
    const std::size_t size = pending_.copy(buffer.data(), buffer.size());
    pending_.remove_prefix(size);
    return size;
  }
  std::span<char> room = buffer;
  while (room.size() == buffer.size() && start_member()) {
    const bool had_input = has_pending();
    const Codec::Status status = member_->step(pending_, room, false);
    if (status == Codec::Status::Damaged) {
      fail("{}: its {} data or their checksum are wrong; the file is damaged", name_,
           compression_->name);
    }
    if (status == Codec::Status::End) {
      member_.reset();
    } else if (!had_input && room.size() == buffer.size()) {
      fail("{}: its {} data end early; the file is cut off or damaged", name_, compression_->name);
    }
  }
  return buffer.size() - room.size();
}

std::string read_file(const std::filesystem::path& path, std::uint64_t limit) {
  InputFile file(path);
  std::string content;
  std::error_code no_size;
  const std::uint64_t stored = std::filesystem::file_size(path, no_size);
  const auto refuse_past_limit = [&](std::uint64_t size) {
    if (size > limit) fail("{}: larger than the limit of {} bytes", path.string(), limit);
  };
  if (!no_size) {
    refuse_past_limit(stored);
    // Networks of few distinct weights pack well. Room that stays untouched costs nothing.
    constexpr std::uint64_t kLikelyRatio = 20, kMostGuessed = 1 << 24;
    content.reserve(file.is_packed() ? std::min(kLikelyRatio * stored, kMostGuessed) : stored);
  }
  std::array<char, kReadBlock> block;
  while (const std::size_t size = file.read(block)) {
    refuse_past_limit(content.size() + size);
    content.append(block.data(), size);
  }
  return content;
}

std::string format_ending(const std::filesystem::path& path) {
  return lower_case((compression_of(path) != nullptr ? path.stem() : path).extension().string());
}

}  // namespace bnn
