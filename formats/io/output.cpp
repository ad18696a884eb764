#include "formats/io/output.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <cerrno>
#include <vector>

#include "formats/io/compression.hpp"
#include "formats/io/destination.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace fs = std::filesystem;

namespace {

// Shorter writes are gathered; longer ones go out without a copy.
constexpr std::size_t kGatherBytes = 1 << 15;

bool is_same_file(const fs::path& first, const fs::path& second) {
  if (first.empty() || second.empty() || first == "-" || second == "-") return false;
  std::error_code error;
  if (!fs::exists(first, error)) return follow_links(first) == follow_links(second);
  return fs::is_regular_file(first, error) && fs::equivalent(first, second, error);
}

}  // namespace

struct OutputFile::State {
  explicit State(const fs::path& path) : destination(path) {}
  ~State() {
    // Freeing the packer flushes it, which must not make an abandoned stream look complete.
    error = ECANCELED;
    archive_write_free(packer);
  }

  void start_packing(const Compression& compression) {
    packer = archive_write_new();
    invariant(archive_write_add_filter_by_name(packer, compression.filter) == ARCHIVE_OK);
    invariant(archive_write_set_options(packer, compression.options) == ARCHIVE_OK);
    archive_write_set_format_raw(packer);
    archive_write_set_bytes_per_block(packer, 0);
    const auto deliver = [](archive*, void* self, const void* bytes, size_t size) -> la_ssize_t {
      static_cast<State*>(self)->store({static_cast<const char*>(bytes), size});
      return static_cast<la_ssize_t>(size);
    };
    invariant(archive_write_open(packer, this, nullptr, deliver, nullptr) == ARCHIVE_OK);
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                              archive_entry_free);
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    invariant(archive_write_header(packer, entry.get()) == ARCHIVE_OK);
  }

  void store(std::string_view bytes) noexcept {
    if (error == 0) error = destination.write(bytes);
  }

  void send(std::string_view bytes) {
    if (packer == nullptr) {
      store(bytes);
    } else if (!bytes.empty()) {
      invariant(archive_write_data(packer, bytes.data(), bytes.size()) >= 0);
    }
    if (error != 0) destination.fail_with(error);
  }

  void send_gathered() {
    send(gathered);
    gathered.clear();
  }

  Destination destination;
  archive* packer = nullptr;
  std::string gathered;
  int error = 0;
  bool finished = false;
};

OutputFile::OutputFile(const fs::path& path) : state_(std::make_unique<State>(path)) {
  if (const Compression* compression = compression_of(path)) state_->start_packing(*compression);
}

OutputFile::~OutputFile() = default;

void OutputFile::write(std::string_view bytes) {
  invariant(!state_->finished);
  if (state_->gathered.size() + bytes.size() >= kGatherBytes) state_->send_gathered();
  if (bytes.size() >= kGatherBytes) {
    state_->send(bytes);
  } else {
    state_->gathered += bytes;
  }
}

void OutputFile::finish() {
  if (state_->finished) return;
  state_->send_gathered();
  if (state_->packer != nullptr) invariant(archive_write_close(state_->packer) == ARCHIVE_OK);
  if (state_->error != 0) state_->destination.fail_with(state_->error);
  state_->destination.settle();
  state_->finished = true;
}

void OutputFile::commit() {
  finish();
  state_->destination.publish();
}

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void refuse_overwriting(std::span<const fs::path> outputs, std::span<const fs::path> inputs) {
  for (std::size_t position = 0; position < outputs.size(); ++position) {
    const fs::path& output = outputs[position];
    for (const fs::path& input : inputs) {
      if (!is_same_file(output, input)) continue;
      fail("{}: this would overwrite an input; choose another name", output.string());
    }
    for (const fs::path& earlier : outputs.first(position)) {
      if (!is_same_file(output, earlier)) continue;
      fail("{}: two outputs would go to this file; give each its own name", output.string());
    }
  }
}

}  // namespace bnn
