#include "formats/stream/output.hpp"

#include <vector>

#include "formats/stream/compression.hpp"
#include "formats/stream/destination.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace fs = std::filesystem;

namespace {

// Shorter writes are gathered; longer ones go out without a copy.
constexpr std::size_t kGatherBytes = 1 << 15;
constexpr std::size_t kPackedBytes = 1 << 17;

bool is_same_file(const fs::path& first, const fs::path& second) {
  if (first.empty() || second.empty() || first == "-" || second == "-") return false;
  std::error_code error;
  if (!fs::exists(first, error)) return follow_links(first) == follow_links(second);
  return fs::is_regular_file(first, error) && fs::equivalent(first, second, error);
}

}  // namespace

struct OutputFile::State {
  explicit State(const fs::path& path) : destination(path) {
    const Compression* compression = compression_of(path);
    if (compression == nullptr) return;
    packer = compression->packer();
    packed.resize(kPackedBytes);
  }

  void pack(std::string_view bytes, bool last) {
    for (bool done = bytes.empty() && !last; !done;) {
      std::span<char> room = packed;
      const Codec::Status status = packer->step(bytes, room, last);
      invariant(status != Codec::Status::Damaged);
      destination.write({packed.data(), room.data()});
      done = last ? status == Codec::Status::End : bytes.empty();
    }
  }

  void send(std::string_view bytes) { packer ? pack(bytes, false) : destination.write(bytes); }

  void send_gathered() {
    send(gathered);
    gathered.clear();
  }

  Destination destination;
  std::unique_ptr<Codec> packer;
  std::vector<char> packed;
  std::string gathered;
  bool finished = false;
};

OutputFile::OutputFile(const fs::path& path) : state_(std::make_unique<State>(path)) {}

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
  if (state_->packer) state_->pack({}, true);
  state_->destination.settle();
  state_->finished = true;
}

void OutputFile::commit() {
  finish();
  state_->destination.publish();
}

void OutputFile::commit_with(OutputFile& companion) {
  finish();
  companion.finish();
  const Descriptor lock = state_->destination.lock_folder();
  companion.commit();
  commit();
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
