#include "tests/fuzz/data_set.hpp"
#include "tests/fuzz/fuzz.hpp"

void bnn::test::fuzz(std::string_view bytes) {
  if (bytes.starts_with("\x93NUMPY")) read_in_every_role("fuzz.npy", std::string(bytes));
}
