// The variable map: all that is needed, besides the models, to turn a solver's output into an
// answer. docs/map.md describes the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "formats/formula/write_formula.hpp"
#include "formats/spec/loaded_query.hpp"
#include "lib/base/error.hpp"
#include "lib/compile/compile.hpp"

namespace bnn {

inline constexpr int kMapVersion = 2;

struct VariableMap {
  LoadedQuery loaded;
  Legend legend;  // in the numbering of the formula's file
  FormulaInfo formula;
  bool simplify = true;
  int encoder_revision = kEncoderRevision;
  std::optional<std::uint64_t> shuffle_seed;  // when variables and clauses were shuffled
};

// The text of a map that will be stored at `path`. It names the models relative to that folder.
std::string map_text(const VariableMap& map, const std::filesystem::path& path);

// Equal for two queries that ask the same of the same models.
std::string query_identity(const LoadedQuery& loaded);

// Writes the formula and, unless `map_path` is empty, its map: both or neither.
VariableMap compile_to_files(LoadedQuery loaded, const std::filesystem::path& formula_path,
                             const std::filesystem::path& map_path,
                             const FormulaOptions& options = {},
                             const CompileOptions& compiling = {});

// Where the models are now; an empty path stands for the one in the map.
struct ModelPaths {
  std::filesystem::path model, other;
  std::shared_ptr<const std::string> model_bytes;  // in place of the first one's file
};

class ChangedModel : public Error {
 public:
  using Error::Error;
};

// Checks every field, loads and lowers the models, and refuses one whose hash has changed.
// `loaded.inputs` lists the map and the models' files.
VariableMap read_map(const std::filesystem::path& path, const ModelPaths& models = {});
// The same for the text of the file at `path`.
VariableMap parse_map(std::string_view text, const std::filesystem::path& path,
                      const ModelPaths& models = {});

}  // namespace bnn
