#include "formats/map/variable_map.hpp"

#include <limits>

#include "formats/dimacs/read_dimacs.hpp"
#include "formats/map/json.hpp"
#include "formats/map/legend_json.hpp"

#include "formats/map/query_json.hpp"
#include "formats/stream/input.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMapFormat = "bnn2cnf-map";
constexpr std::uint64_t kLargestMap = std::uint64_t{1} << 30;
constexpr Interval kNatural{0, std::numeric_limits<std::int64_t>::max()};
constexpr Interval kRevisions{1, std::numeric_limits<int>::max()};

// Links among the folders are resolved, so that ".." means what it says. A link to the model
// itself is kept: its side files lie beside the link.
fs::path path_from_map(const fs::path& file, const fs::path& map) {
  const auto folder_of = [](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path).parent_path());
  };
  return (folder_of(file) / file.filename()).lexically_proximate(folder_of(map));
}

// Without a map, it leaves out where the model is.
Json model_json(const ModelSource& source, const Model& model, const fs::path& map = {}) {
  const auto file_json = [](const HashedFile& file) {
    return Json{{"path", file.path.generic_string()}, {"sha256", file.sha256}};
  };
  return {{"path", map.empty() ? "" : path_from_map(source.file.path, map).generic_string()},
          {"sha256", source.file.sha256},
          {"side_files", json_array(source.side_files, file_json)},
          {"output", unless_empty(source.output)},
          {"domain", domain_json(model.domain)}};
}

Json other_json(const LoadedQuery& loaded, const fs::path& map = {}) {
  if (!loaded.query.other) return {};
  return model_json(loaded.other.value_or(loaded.model), *loaded.query.other, map);
}

Json formula_json(const VariableMap& map) {
  const auto& [format, encoding, variables, constraints, bytes, sha256] = map.formula;
  return {{"format", name_of(format)},
          {"encoding", name_of(encoding)},
          {"encoder_revision", map.encoder_revision},
          {"simplify", map.simplify},
          {"shuffle_seed", map.shuffle_seed},
          {"variables", variables},
          {"constraints", constraints},
          {"bytes", bytes},
          {"sha256", sha256}};
}

const std::string& read_sha256(const JsonField& field) {
  const std::string& hash = field.text();
  if (hash.size() != 64 || hash.find_first_not_of("0123456789abcdef") != std::string::npos) {
    field.refuse("a SHA-256 hash");
  }
  return hash;
}

template <typename Parse>
auto read_name(const JsonField& field, Parse parse) {
  const std::string& name = field.text();
  try {
    return parse(name);
  } catch (const Error&) {
    field.refuse("a name that this release knows");
  }
}

void read_formula(const JsonField& field, VariableMap& map) {
  map.formula.format = read_name(field["format"], parse_format);
  map.formula.encoding = read_name(field["encoding"], parse_encoding);
  map.formula.variables = field["variables"].integer({0, kLargestDimacsVariable});
  map.formula.constraints = field["constraints"].integer(kNatural);
  map.formula.bytes = field["bytes"].unsigned_integer();
  map.formula.sha256 = read_sha256(field["sha256"]);
  map.encoder_revision = field["encoder_revision"].integer(kRevisions);
  map.simplify = field["simplify"].boolean();
  if (const auto seed = field.find("shuffle_seed")) map.shuffle_seed = seed->unsigned_integer();
}

int read_version(const JsonField& root, const fs::path& path) {
  const std::optional<JsonField> format = root.find("format");
  if (!format || format->text() != kMapFormat) {
    fail("{}: this is no variable map; bnn2cnf --map writes one", path.string());
  }
  const auto version = static_cast<int>(root["version"].integer(kRevisions));
  if (version > kMapVersion) {
    fail("{}: the map has version {}, but this release reads up to {}; use a newer one",
         path.string(), version, kMapVersion);
  }
  return version;
}

bool has_hashes(const ModelSource& source, const JsonField& field) {
  const std::vector<JsonField> side_files = field["side_files"].elements();
  return source.file.sha256 == read_sha256(field["sha256"]) &&
         std::equal(source.side_files.begin(), source.side_files.end(), side_files.begin(),
                    side_files.end(), [](const HashedFile& file, const JsonField& stored) {
                      return file.sha256 == read_sha256(stored["sha256"]);
                    });
}

// `key` is both the map's member and the option that overrides its path.
void load_model(const JsonField& root, const std::string& key, fs::path path, const fs::path& map,
                LoadedQuery& loaded, const std::string* bytes = nullptr) {
  const JsonField field = root[key];
  if (path.empty()) {
    path = map.parent_path() / field["path"].text();
    if (std::error_code error; !fs::is_regular_file(path, error)) {
      fail("{}: its model is not at {}; say where it is with --{}", map.string(),
           Json(path.string()).dump(-1, ' ', false, Json::error_handler_t::replace), key);
    }
  }
  const std::optional<JsonField> output = field.find("output");
  const std::string chosen = output ? output->text() : "";
  OnnxModel onnx = bytes != nullptr ? onnx_of_bytes(*bytes, path, chosen) : read_onnx(path, chosen);
  if (!has_hashes(onnx.source, field)) {
    throw ChangedModel(fmt::format(
        "{}: the model has changed since {} was written (its SHA-256 differs); pass the original "
        "with --{}, or compile again",
        path.string(), map.string(), key));
  }

  InputDomain domain = read_domain(field["domain"], onnx.graph.input_count);
  loaded.add_model(onnx.source,
                   std::make_shared<Model>(lower_onnx(
                       onnx, std::move(domain), loaded.knife_edges,
                       root["query"].find("weight_flips") ? Signs::Flipping : Signs::Fixed)));
}

}  // namespace

std::string map_text(const VariableMap& map, const fs::path& path) {
  const LoadedQuery& loaded = map.loaded;
  return json_text({{"format", kMapFormat},
                    {"version", kMapVersion},
                    {"formula", formula_json(map)},
                    {"model", model_json(loaded.model, *loaded.query.model, path)},
                    {"other", other_json(loaded, path)},
                    {"knife_edges", name_of(loaded.knife_edges)},
                    {"image", unless_empty(loaded.image_name)},
                    {"indices", loaded.indices},
                    {"salient", number_json(loaded.salient)},
                    {"class_names", unless_empty(loaded.query.class_names)},
                    {"query", query_json(loaded.query)},
                    {"legend", legend_json(map.legend)}});
}

std::string query_identity(const LoadedQuery& loaded) {
  return json_text({model_json(loaded.model, *loaded.query.model), other_json(loaded),
                    name_of(loaded.knife_edges), query_json(loaded.query)});
}

VariableMap compile_to_files(LoadedQuery loaded, const fs::path& formula_path,
                             const fs::path& map_path, const FormulaOptions& options,
                             const CompileOptions& compiling) {
  refuse_overwriting(std::vector{formula_path, map_path}, loaded.inputs);
  OutputFile formula_file(formula_path);
  std::optional<OutputFile> map_file;
  if (!map_path.empty()) map_file.emplace(map_path);
  Circuit circuit = compile(loaded.query, compiling);
  const FormulaInfo formula = write_formula(circuit, options, formula_file);
  formula_file.finish();
  VariableMap map{std::move(loaded), std::move(circuit.legend), formula, compiling.simplify};
  if (options.shard_count > 1 && !map.legend.gap) {
    map.legend.gap = {Reason::Kind::Shard,
                      fmt::format("{}/{}", options.shard, options.shard_count)};
  }
  if (map_file) map_file->write(map_text(map, map_path));
  map_file ? formula_file.commit_with(*map_file) : formula_file.commit();
  return map;
}

VariableMap read_map(const fs::path& path, const ModelPaths& models) {
  return parse_map(read_file(path, kLargestMap), path, models);
}

VariableMap parse_map(std::string_view text, const fs::path& path, const ModelPaths& models) {
  const JsonField root = JsonField::parse(text, path.string());
  const int version = read_version(root, path);
  VariableMap map;
  read_formula(root["formula"], map);

  LoadedQuery& loaded = map.loaded;
  loaded.inputs = {path};
  loaded.knife_edges = root["knife_edges"].named<KnifeEdges>();
  loaded.indices = root["indices"].integers(kNatural);
  if (const auto image = root.find("image")) loaded.image_name = image->text();
  if (const auto salient = root.find("salient")) loaded.salient = salient->number();
  load_model(root, "model", models.model, path, loaded, models.model_bytes.get());
  if (root.find("other")) {
    load_model(root, "other", models.other, path, loaded);
  } else if (!models.other.empty()) {
    fail("{}: the query has one model; leave out --other", path.string());
  }
  read_query(root["query"], loaded.query);
  loaded.query.class_names =
      read_names(root.find("class_names"), loaded.query.model->class_count());
  map.legend = read_legend(root["legend"], loaded.query, map.formula.variables, version);
  if (version == 1 && loaded.knife_edges == KnifeEdges::All && !map.legend.gap) {
    map.legend.gap = {Reason::Kind::EarlierEncoder,
                      "a batch norm or scale that is folded into weights"};
  }
  return map;
}

}  // namespace bnn
