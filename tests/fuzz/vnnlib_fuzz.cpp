#include "formats/vnnlib/vnnlib.hpp"
#include "tests/fuzz/fuzz.hpp"

void bnn::test::fuzz(std::string_view bytes) {
  const Vnnlib file = parse_vnnlib(bytes, "fuzz.vnnlib");
  // A query has checked the declared size against its model by now.
  if (file.networks[0].input.size > 10'000) return;
  float_domain(file);
  grid_domain(file, bytes.size() % 2 == 0 ? std::optional<std::int64_t>(3) : std::nullopt);
}
