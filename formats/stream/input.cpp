#include "formats/stream/input.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "formats/stream/compression.hpp"
#include "formats/stream/descriptor.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {
constexpr std::size_t kReadBlock = 1 << 16;
}

struct InputFile::State {
  std::string name;
  Descriptor file;
  std::array<char, kReadBlock> block;
  std::string_view pending;  // in the block
  bool ended = false;        // a terminal would be read on past its end
  const Compression* compression = nullptr;
  std::unique_ptr<Codec> member;  // null between two of them

  [[noreturn]] void fail_reading() const {
    fail("{}: cannot read it: {}", name, std::strerror(errno));
  }

  std::size_t read_stored(std::span<char> buffer) {
    while (!ended) {
      const ssize_t size = ::read(file.get(), buffer.data(), buffer.size());
      if (size > 0) return size;
      if (size < 0 && errno != EINTR) fail_reading();
      ended = size == 0;
    }
    return 0;
  }

  bool has_pending() {
    if (pending.empty()) pending = {block.data(), read_stored(block)};
    return !pending.empty();
  }

  // Files may be joined, and padded with zeros. Anything else after a member is damage.
  bool start_member() {
    while (has_pending()) {
      pending.remove_prefix(std::min(pending.find_first_not_of('\0'), pending.size()));
      if (pending.empty()) continue;
      member = compression->unpacker();
      return true;
    }
    return false;
  }

  std::size_t unpack(std::span<char> buffer) {
    std::span<char> room = buffer;
    while (room.size() == buffer.size() && (member || start_member())) {
      const bool had_input = has_pending();
      const Codec::Status status = member->step(pending, room, false);
      if (status == Codec::Status::Damaged) {
        fail("{}: its {} data or their checksum are wrong; the file is damaged", name,
             compression->name);
      }
      if (status == Codec::Status::End) {
        member.reset();
      } else if (!had_input && room.size() == buffer.size()) {
        fail("{}: its {} data end early; the file is cut off or damaged", name, compression->name);
      }
    }
    return buffer.size() - room.size();
  }
};

InputFile::InputFile(const std::filesystem::path& path) : state_(std::make_unique<State>()) {
  state_->name = path == "-" ? "standard input" : path.string();
  state_->file = Descriptor(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                        : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!state_->file.is_open() || fstat(state_->file.get(), &status) != 0) state_->fail_reading();
  if (S_ISDIR(status.st_mode)) fail("{}: this is a folder; name a file", state_->name);

  std::size_t size = 0;
  while (size < kSignatureBytes && !state_->ended) {
    size += state_->read_stored(std::span(state_->block).subspan(size));
  }
  state_->pending = {state_->block.data(), size};
  state_->compression = compression_starting(state_->pending);
}

InputFile::~InputFile() = default;

bool InputFile::is_packed() const { return state_->compression != nullptr; }

std::size_t InputFile::read(std::span<char> buffer) {
  if (buffer.empty()) return 0;
  if (is_packed()) return state_->unpack(buffer);
  if (state_->pending.empty()) return state_->read_stored(buffer);
  const std::size_t size = state_->pending.copy(buffer.data(), buffer.size());
  state_->pending.remove_prefix(size);
  return size;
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
    content.reserve(stored);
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
