// Folders, files and programs for tests that drive real processes.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace bnn::test {

std::filesystem::path source_folder();
// The folder of real networks: $BNN_CORPUS, or ../shared/corpus. Tests skip when it is absent.
std::filesystem::path corpus_folder();
// Whether the program is on PATH. If not, the running test is marked as skipped, or in CI as failed
// where Debian or conda-forge has the program. The test goes on, and can still fail.
bool can_run(const std::string& program);

struct Outcome {
  int status = 0;
  std::string out, err;
};

// A temporary folder that goes away with the object.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::filesystem::path operator/(const std::string& name) const { return folder_ / name; }
  std::filesystem::path write(const std::string& name, std::string_view bytes) const;
  std::string read(const std::string& name) const;
  bool has(const std::string& name) const;
  // Runs a bash command here, with our programs on PATH and $SOURCE and $CORPUS set.
  Outcome run(const std::string& command) const;

 private:
  std::filesystem::path root_, folder_;
};

}  // namespace bnn::test
