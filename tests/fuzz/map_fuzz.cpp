#include "formats/map/variable_map.hpp"
#include "tests/fuzz/fuzz.hpp"

// The models are named here, so that a mutated map opens no file of its own choice.
void bnn::test::fuzz(std::string_view bytes) {
  const std::filesystem::path folder = BNN_FIXTURES;
  const bool has_other = bytes.find("\"other\"") != std::string_view::npos;
  parse_map(bytes, folder / "map-v1.json",
            {folder / "dense.onnx", has_other ? folder / "dense.onnx" : ""});
}
