#include "tests/support/environment.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "lib/base/error.hpp"

namespace bnn::test {

namespace fs = std::filesystem;

fs::path source_folder() { return BNN_SOURCE_DIR; }

fs::path corpus_folder() {
  const char* chosen = std::getenv("BNN_CORPUS");
  return chosen != nullptr ? fs::path(chosen) : source_folder().parent_path() / "shared/corpus";
}

bool on_path(const std::string& program) {
  return std::system(fmt::format("command -v '{}' >/dev/null", program).c_str()) == 0;
}

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "bnn-test-XXXXXX";
  invariant(mkdtemp(pattern.data()) != nullptr);
  root_ = pattern;
  folder_ = root_ / "work";
  fs::create_directory(folder_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

fs::path Scratch::write(const std::string& name, std::string_view bytes) const {
  fs::create_directories((folder_ / name).parent_path());
  std::ofstream(folder_ / name, std::ios::binary) << bytes;
  return folder_ / name;
}

std::string Scratch::read(const std::string& name) const {
  std::ostringstream content;
  content << std::ifstream(folder_ / name, std::ios::binary).rdbuf();
  return content.str();
}

bool Scratch::has(const std::string& name) const { return fs::exists(folder_ / name); }

Outcome Scratch::run(const std::string& command) const {
  write("../command",
        fmt::format("export PATH=\"{}:$PATH\" SOURCE=\"{}\" CORPUS=\"{}\"\n{}\n", BNN_PROGRAM_DIR,
                    source_folder().string(), corpus_folder().string(), command));
  const int status = std::system(
      fmt::format("cd '{}' && bash ../command </dev/null >../out 2>../err", folder_.string())
          .c_str());
  return {WEXITSTATUS(status), read("../out"), read("../err")};
}

}  // namespace bnn::test
