#include "tools/common/compile_command.hpp"

#include <limits>
#include "formats/stream/input.hpp"
#include "tools/common/shard.hpp"

namespace bnn {
namespace {

namespace fs = std::filesystem;

constexpr int kMostCubeVariables = 24;

FormulaOptions read_formula_options(const Arguments& arguments, const fs::path& output,
                                    const Query& query) {
  FormulaOptions options;
  options.format = format_with_ending(format_ending(output))
                       .value_or(query.minimize ? Format::Wcnf : Format::Cnf);
  if (const auto name = arguments.text("format")) options.format = parse_format(*name);
  if (const auto name = arguments.text("encoding")) options.encoding = parse_encoding(*name);
  options.max_clauses =
      arguments.integer("max-clauses", 1, std::numeric_limits<std::int64_t>::max())
          .value_or(options.max_clauses);
  for (const char* name : {"cube-variables", "shard"}) {
    if (arguments.has(name) && options.format != Format::Icnf) {
      fail("--{} is for cubes; add --format icnf", name);
    }
  }
  options.cube_variables = static_cast<int>(
      arguments.integer("cube-variables", 0, kMostCubeVariables).value_or(options.cube_variables));
  const Shard shard = read_shard(arguments);
  options.shard = shard.index;
  options.shard_count = shard.count;
  return options;
}

fs::path map_path_for(const Arguments& arguments, const fs::path& output) {
  if (const auto chosen = arguments.text("map")) return *chosen;
  const bool is_stream = output == "-" || output.parent_path() == "/dev" ||
                         (fs::exists(output) && !fs::is_regular_file(output));
  return is_stream ? fs::path() : fs::path(output) += ".json";
}

}  // namespace

OptionGroup formula_options() {
  return {
      "Output",
      {{"formula,o", "FILE",
        "the formula; its ending picks the format and the compression (standard output)"},
       {"map", "FILE", "the variable map (beside the formula's file, with .json added)"},
       {"format", "NAME",
        "cnf, wcnf, wcnf-old, icnf, opb, ilp, milp, bnn or minisatcs (cnf; wcnf with minimize)"},
       {"encoding", "NAME", "auto, adder, sequential, totalizer or sorter (auto)"},
       {"no-simplify", "", "keep the pixels and neurons that cannot change"},
       {"every-reading", "",
        "at knife edges, ask only for witnesses that hold in every runtime; a refutation then "
        "proves nothing"},
       {"max-clauses", "N", "refuse a larger formula (1000000000)"},
       {"cube-variables", "N", "icnf: split on this many inputs (10)"},
       shard_option("cubes")}};
}

VariableMap compile_as_asked(const Arguments& arguments, LoadedQuery loaded,
                             const fs::path& output) {
  const fs::path map_path = map_path_for(arguments, output);
  if (output == "-" && map_path == "-") {
    fail("the formula and the map cannot both go to standard output; name a file for one");
  }
  const FormulaOptions options = read_formula_options(arguments, output, loaded.query);
  CompileOptions compiling{.simplify = !arguments.has("no-simplify")};
  if (arguments.has("every-reading")) compiling.readings = Readings::Every;
  return compile_to_files(std::move(loaded), output, map_path, options, compiling);
}

}  // namespace bnn
