#include "tests/support/environment.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>

#include "lib/base/error.hpp"

namespace bnn::test {

namespace fs = std::filesystem;

fs::path source_folder() { return BNN_SOURCE_DIR; }

fs::path corpus_folder() {
  const char* chosen = std::getenv("BNN_CORPUS");
  return chosen != nullptr ? fs::path(chosen) : source_folder().parent_path() / "shared/corpus";
}

bool can_run(const std::string& program) {
  if (std::system(fmt::format("command -v '{}' >/dev/null", program).c_str()) == 0) return true;
  const std::set<std::string> unpackaged = {"cake_lpr",  "drat-trim", "kissat", "lrat-check",
                                            "lrat-trim", "minisatcs", "veripb"};
  const char* const ci = std::getenv("CI");
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  [&] {
    if (ci != nullptr && ci == std::string("true") && !unpackaged.contains(program)) {
      FAIL() << program << " is missing, and CI must not skip it";
    }
    GTEST_SKIP() << test.test_suite_name() << "." << test.name() << " needs " << program;
  }();
  return false;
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
