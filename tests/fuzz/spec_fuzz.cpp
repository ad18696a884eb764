#include "formats/spec/option_table.hpp"
#include "formats/spec/spec.hpp"
#include "tests/fuzz/fuzz.hpp"

void bnn::test::fuzz(std::string_view bytes) { checked_property(parse_spec(bytes, "fuzz.toml")); }
