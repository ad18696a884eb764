#include "formats/io/input.hpp"

#include <archive.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <boost/endian/conversion.hpp>
#include <cerrno>
#include <cstring>

#include "formats/io/compression.hpp"
#include "formats/io/descriptor.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {
constexpr std::size_t kReadBlock = 1 << 16;
}

struct InputFile::State {
  std::string name;
  Descriptor file;
  std::unique_ptr<archive, decltype(&archive_read_free)> reader{archive_read_new(),
                                                                archive_read_free};
  bool empty = false;
  bool is_gzip = false;
  std::uint32_t gzip_crc = 0, gzip_size = 0;

  // libarchive skips gzip's checksum. The file's last bytes hold it, with the size, for the whole
  // content unless several files were joined.
  void check_gzip_trailer() const {
    struct stat status {};
    std::array<unsigned char, 8> trailer{};
    if (fstat(file.get(), &status) != 0 ||
        pread(file.get(), trailer.data(), trailer.size(), status.st_size - 8) != 8) {
      return;
    }
    if (boost::endian::load_little_u32(&trailer[4]) == gzip_size &&
        boost::endian::load_little_u32(trailer.data()) != gzip_crc) {
      fail("{}: its checksum is wrong; the file is damaged", name);
    }
  }

  [[noreturn]] void fail_reading() const {
    const char* reason = archive_error_string(reader.get());
    fail("{}: cannot read it ({}); the file is cut off or damaged", name,
         reason != nullptr ? reason : "the compressed data end early");
  }
};

InputFile::InputFile(const std::filesystem::path& path) : state_(std::make_unique<State>()) {
  state_->name = path == "-" ? "standard input" : path.string();
  state_->file = Descriptor(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                        : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!state_->file.is_open() || fstat(state_->file.get(), &status) != 0) {
    fail("{}: cannot read it: {}", state_->name, std::strerror(errno));
  }
  if (S_ISDIR(status.st_mode)) fail("{}: this is a folder; name a file", state_->name);

  archive* reader = state_->reader.get();
  archive_read_support_filter_gzip(reader);
  archive_read_support_filter_xz(reader);
  archive_read_support_filter_zstd(reader);
  archive_read_support_filter_bzip2(reader);
  archive_read_support_format_empty(reader);
  archive_read_support_format_raw(reader);
  if (archive_read_open_fd(reader, state_->file.get(), kReadBlock) != ARCHIVE_OK) {
    state_->fail_reading();
  }
  archive_entry* entry = nullptr;
  const int outcome = archive_read_next_header(reader, &entry);
  state_->empty = outcome == ARCHIVE_EOF;
  if (outcome < ARCHIVE_WARN) state_->fail_reading();
  state_->is_gzip =
      archive_filter_count(reader) == 2 && archive_filter_code(reader, 0) == ARCHIVE_FILTER_GZIP;
}

InputFile::~InputFile() = default;

bool InputFile::is_packed() const { return archive_filter_count(state_->reader.get()) > 1; }

std::size_t InputFile::read(std::span<char> buffer) {
  if (state_->empty) return 0;
  const la_ssize_t size = archive_read_data(state_->reader.get(), buffer.data(), buffer.size());
  if (size < 0) state_->fail_reading();
  if (state_->is_gzip && !buffer.empty()) {
    state_->gzip_crc =
        crc32_z(state_->gzip_crc, reinterpret_cast<const Bytef*>(buffer.data()), size);
    state_->gzip_size += size;
    if (size == 0) state_->check_gzip_trailer();
  }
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
