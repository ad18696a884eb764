#include "formats/query/option_table.hpp"
#include "formats/query/spec.hpp"
#include "tests/fuzz/fuzz.hpp"

void bnn::test::fuzz(std::string_view bytes) { checked_property(parse_spec(bytes, "fuzz.toml")); }
