#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "formats/stream/descriptor.hpp"

namespace bnn {

// Where an OutputFile's bytes go: straight into a pipe or device, or into a file without a name,
// which vanishes however the process ends unless it is published.
class Destination {
 public:
  explicit Destination(const std::filesystem::path& path);
  ~Destination();

  void write(std::string_view bytes);
  // Brings out the errors that a network file system holds back.
  void settle();
  void publish();
  // Other runs that ask for the file's folder wait until the result is gone.
  Descriptor lock_folder() const;

 private:
  [[noreturn]] void fail_with(int error) const;
  void open_unnamed();

  std::string name_;
  Descriptor file_;
  std::filesystem::path target_;   // empty for a stream
  std::filesystem::path staging_;  // the hidden name before the rename, once the file has one
};

// The end of a chain of symbolic links, which need not exist.
std::filesystem::path follow_links(const std::filesystem::path& path);

}  // namespace bnn
