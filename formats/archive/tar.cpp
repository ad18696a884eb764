#include "formats/archive/tar.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <exception>
#include <fstream>
#include <memory>

#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

// libarchive's table of formats names xar, whose writer would link libxml2 and ICU into every run.
extern "C" int archive_write_set_format_xar(archive* /*writer*/) { return ARCHIVE_FATAL; }

namespace bnn {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kTarBlock = 1 << 18;
constexpr std::size_t kMostEntries = 1'000'000;
constexpr std::size_t kLongestName = 255;

// Exceptions must not cross libarchive, so its callbacks leave them here.
struct Callback {
  template <typename Action>
  la_ssize_t guard(Action action) noexcept {
    try {
      if (!error) return static_cast<la_ssize_t>(action());
    } catch (...) {
      error = std::current_exception();
    }
    return -1;
  }

  void expect(bool success, archive* tar) const {
    if (error) std::rethrow_exception(error);
    if (success) return;
    const char* reason = archive_error_string(tar);
    fail("the tar file is cut off or damaged ({})", reason != nullptr ? reason : "no reason given");
  }

  std::exception_ptr error;
  ByteSink* sink = nullptr;
  ByteSource source;
  std::vector<char> block;
};

// Empty for a folder.
std::string member_name(archive_entry* entry) {
  const char* path = archive_entry_pathname(entry);
  std::string name = path != nullptr ? path : "";
  if (archive_entry_filetype(entry) == AE_IFDIR && (name == "./" || name == ".")) return "";
  if (name.starts_with("./")) name.erase(0, 2);
  if (archive_entry_filetype(entry) == AE_IFDIR && name.ends_with('/')) name.pop_back();
  if (!is_plain_member_name(name)) {
    fail("the member path {} leaves the archive or is not plain", quote(name));
  }
  if (archive_entry_filetype(entry) == AE_IFDIR) return "";
  if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr) {
    fail("the member {} is a link or a device, not a file", quote(name));
  }
  return name;
}

}  // namespace

bool is_plain_member_name(std::string_view name) {
  const auto is_odd = [](unsigned char byte) { return byte < ' ' || byte == '\\'; };
  if (name.size() > kLongestName || std::any_of(name.begin(), name.end(), is_odd)) return false;
  const std::vector<std::string_view> parts = split(name, '/');
  return std::none_of(parts.begin(), parts.end(), [](std::string_view part) {
    return part.empty() || part == "." || part == "..";
  });
}

ByteSource stored_bytes(const fs::path& path) {
  auto file = std::make_shared<std::ifstream>(path, std::ios::binary);
  if (!*file) fail("{}: cannot read it: {}", path.string(), std::strerror(errno));
  return [file, path](std::span<char> buffer) {
    if (file->read(buffer.data(), std::ssize(buffer)).bad())
      fail("{}: cannot read it", path.string());
    return static_cast<std::size_t>(file->gcount());
  };
}

void copy_bytes(const ByteSource& source, ByteSink& sink) {
  std::vector<char> block(kTarBlock);
  while (const std::size_t size = source(block)) sink.write({block.data(), size});
}

void save_bytes(const ByteSource& source, const fs::path& path) {
  std::error_code ignored;  // opening fails then
  fs::create_directories(path.parent_path(), ignored);
  std::ofstream file(path, std::ios::binary);
  std::vector<char> block(kTarBlock);
  for (std::size_t size = 0; file && (size = source(block)) > 0;) file.write(block.data(), size);
  if (!file.flush()) fail("{}: cannot write it: {}", path.string(), std::strerror(errno));
}

void write_tar(const fs::path& folder, const MemberNames& names, ByteSink& sink) {
  Callback callback{.sink = &sink};
  const std::unique_ptr<archive, decltype(&archive_write_free)> tar(archive_write_new(),
                                                                    archive_write_free);
  // GNU's format takes long names and large members without depending on the locale.
  archive_write_set_format_gnutar(tar.get());
  archive_write_set_bytes_per_block(tar.get(), 0);
  const auto deliver = [](archive*, void* self, const void* bytes, std::size_t size) {
    auto& state = *static_cast<Callback*>(self);
    return state.guard([&] {
      state.sink->write({static_cast<const char*>(bytes), size});
      return size;
    });
  };
  const auto expect = [&](bool success) { callback.expect(success, tar.get()); };
  expect(archive_write_open(tar.get(), &callback, nullptr, deliver, nullptr) == ARCHIVE_OK);
  std::vector<char> block(kTarBlock);
  for (const std::string& name : names) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                              archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(fs::file_size(folder / name)));
    expect(archive_write_header(tar.get(), entry.get()) >= ARCHIVE_WARN);
    const ByteSource source = stored_bytes(folder / name);
    while (const std::size_t size = source(block)) {
      expect(archive_write_data(tar.get(), block.data(), size) == static_cast<la_ssize_t>(size));
    }
  }
  expect(archive_write_close(tar.get()) == ARCHIVE_OK);
}

MemberNames extract_tar(ByteSource source, const fs::path& folder, std::int64_t most_bytes) {
  Callback callback{.source = std::move(source), .block = std::vector<char>(kTarBlock)};
  const std::unique_ptr<archive, decltype(&archive_read_free)> tar(archive_read_new(),
                                                                   archive_read_free);
  archive_read_support_format_tar(tar.get());
  const auto fetch = [](archive*, void* self, const void** bytes) {
    auto& state = *static_cast<Callback*>(self);
    *bytes = state.block.data();
    return state.guard([&] { return state.source(state.block); });
  };
  const auto expect = [&](bool success) { callback.expect(success, tar.get()); };
  expect(archive_read_open(tar.get(), &callback, nullptr, fetch, nullptr) == ARCHIVE_OK);
  const ByteSource member = [&](std::span<char> buffer) {
    const la_ssize_t size = archive_read_data(tar.get(), buffer.data(), buffer.size());
    expect(size >= 0);
    return static_cast<std::size_t>(size);
  };
  MemberNames names;
  std::int64_t bytes_left = most_bytes;
  archive_entry* entry = nullptr;
  for (std::size_t entries = 0;; ++entries) {
    const int outcome = archive_read_next_header(tar.get(), &entry);
    if (outcome == ARCHIVE_EOF) break;
    expect(outcome == ARCHIVE_OK || outcome == ARCHIVE_WARN);
    if (entries == kMostEntries) fail("it has more than {} members", kMostEntries);
    const std::string name = member_name(entry);
    if (archive_entry_size(entry) < 0 || archive_entry_size(entry) > bytes_left) {
      fail("the member {} expands past the limit of {} MB in all (--max-mb)", quote(name),
           most_bytes / 1'000'000);
    }
    bytes_left -= archive_entry_size(entry);
    if (name.empty()) continue;
    if (!names.insert(name).second) fail("it has two members named {}", quote(name));
    save_bytes(member, folder / name);
  }
  // The checksum of a packed archive comes after the tar file's end mark and padding.
  while (const std::size_t size = callback.source(callback.block)) {
    bytes_left -= static_cast<std::int64_t>(size);
    if (bytes_left < 0) fail("it goes on after its last member, past the limit (--max-mb)");
  }
  return names;
}

}  // namespace bnn
