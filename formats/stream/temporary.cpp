#include "formats/stream/temporary.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "lib/base/error.hpp"

namespace bnn {

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  std::string pattern = std::filesystem::temp_directory_path(error) / "bnn-XXXXXX";
  if (error || mkdtemp(pattern.data()) == nullptr) {
    fail("cannot make a temporary folder: {}; set TMPDIR to a folder that you may write to",
         std::strerror(error ? error.value() : errno));
  }
  path_ = std::filesystem::absolute(pattern);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace bnn
