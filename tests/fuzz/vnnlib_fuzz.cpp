#include "formats/vnnlib/vnnlib.hpp"
#include "tests/fuzz/fuzz.hpp"

void bnn::test::fuzz(std::string_view bytes) {
  Vnnlib file = parse_vnnlib(bytes, "fuzz.vnnlib");
  // A query has checked the declared size against its model by now.
  if (file.networks[0].input.size > 10'000) return;
  round_real_bounds(file, bytes.size() % 3 == 0);
  float_domain(file);
  grid_domain(file, bytes.size() % 2 == 0 ? std::optional<std::int64_t>(3) : std::nullopt);
}
