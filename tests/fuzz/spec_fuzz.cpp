#include "formats/spec/spec.hpp"
#include "lib/query/validate.hpp"
#include "tests/fuzz/fuzz.hpp"

void bnn::test::fuzz(std::string_view bytes) { validate(parse_spec(bytes, "fuzz.toml")); }
