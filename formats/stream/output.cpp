#include "formats/stream/output.hpp"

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

// The files in a folder that is an input are inputs too.
bool lies_within(const fs::path& file, const fs::path& folder) {
  std::error_code error;
  if (!fs::is_directory(folder, error) || !fs::is_regular_file(file, error)) return false;
  const fs::path way = fs::canonical(file).lexically_relative(fs::canonical(folder));
  return *way.begin() != "..";
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : destination_(path) {
  if (const Compression* compression = compression_of(path)) packer_ = compression->packer();
}

void OutputFile::send(std::string_view bytes, bool last) {
  if (!packer_) return destination_.write(bytes);
  packed_.resize(kPackedBytes);
  for (bool done = bytes.empty() && !last; !done;) {
    std::span<char> room = packed_;
    const Codec::Status status = packer_->step(bytes, room, last);
    invariant(status != Codec::Status::Damaged);
    destination_.write({packed_.data(), room.data()});
    done = last ? status == Codec::Status::End : bytes.empty();
  }
}

void OutputFile::write(std::string_view bytes) {
  invariant(!finished_);
  if (gathered_.size() + bytes.size() >= kGatherBytes) {
    send(gathered_);
    gathered_.clear();
  }
  if (bytes.size() >= kGatherBytes) return send(bytes);
  gathered_ += bytes;
}

void OutputFile::finish() {
  if (finished_) return;
  send(gathered_);
  send({}, true);
  destination_.settle();
  finished_ = true;
}

void OutputFile::commit() {
  finish();
  destination_.publish();
}

void OutputFile::commit_with(OutputFile& companion) {
  finish();
  companion.finish();
  const Descriptor lock = destination_.lock_folder();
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
      if (!is_same_file(output, input) && !lies_within(output, input)) continue;
      fail("{}: this would overwrite an input; choose another name", output.string());
    }
    for (const fs::path& earlier : outputs.first(position)) {
      if (!is_same_file(output, earlier)) continue;
      fail("{}: two outputs would go to this file; give each its own name", output.string());
    }
  }
}

}  // namespace bnn
