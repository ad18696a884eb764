// Writing files whole or not at all.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "formats/stream/compression.hpp"
#include "formats/stream/destination.hpp"

namespace bnn {

class ByteSink {
 public:
  virtual ~ByteSink() = default;
  virtual void write(std::string_view bytes) = 0;
};

class NoSink : public ByteSink {
 public:
  void write(std::string_view /*bytes*/) override {}
};

class StringSink : public ByteSink {
 public:
  void write(std::string_view bytes) override { text += bytes; }
  std::string text;
};

// Thrown when the reader of a pipe has gone; programs end quietly on it.
struct ClosedPipe {};

// "-" is standard output. A regular file takes its name only at commit(), and an interrupt or an
// exception before that leaves nothing behind. The ending picks the compression.
class OutputFile : public ByteSink {
 public:
  explicit OutputFile(const std::filesystem::path& path);

  void write(std::string_view bytes) override;
  // Writes out everything, so that a full disk shows before any of several files is committed.
  void finish();
  // Finishes if need be, then names the file. Standard output stays open.
  void commit();
  // Commits the companion, then this. Of two runs that race for the names, one gets both.
  void commit_with(OutputFile& companion);

 private:
  void send(std::string_view bytes, bool last = false);

  Destination destination_;
  std::unique_ptr<Codec> packer_;
  std::string gathered_, packed_;
  bool finished_ = false;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

// Refuses outputs that are one of the inputs, or each other. Empty paths and "-" are passed over.
void refuse_overwriting(std::span<const std::filesystem::path> outputs,
                        std::span<const std::filesystem::path> inputs);

}  // namespace bnn
