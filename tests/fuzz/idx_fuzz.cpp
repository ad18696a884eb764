#include "tests/fuzz/data_set.hpp"
#include "tests/fuzz/fuzz.hpp"

void bnn::test::fuzz(std::string_view bytes) {
  if (bytes.starts_with(std::string(2, '\0'))) read_in_every_role("fuzz-idx", std::string(bytes));
}
