#include <cstdint>

#include "lib/base/error.hpp"
#include "tests/fuzz/fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    bnn::test::fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const bnn::Error& error) {
    bnn::invariant(std::string_view(error.what()).size() < 4096);
  }
  return 0;
}
