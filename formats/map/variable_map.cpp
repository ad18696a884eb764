#include "formats/map/variable_map.hpp"

#include <limits>

#include "formats/dimacs/read_dimacs.hpp"
#include "formats/map/json.hpp"
#include "formats/map/legend_json.hpp"
#include "formats/map/names.hpp"
#include "formats/map/query_json.hpp"
#include "formats/stream/input.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

namespace fs = std::filesystem;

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

std::string side_file_json(const HashedFile& file) {
  return json_object(
      {{"path", to_json(file.path.generic_string())}, {"sha256", to_json(file.sha256)}});
}

std::string model_json(const ModelSource& source, const Model& model, const fs::path& map) {
  return json_object({{"path", to_json(path_from_map(source.file.path, map).generic_string())},
                      {"sha256", to_json(source.file.sha256)},
                      {"side_files", json_array(source.side_files, side_file_json)},
                      {"output", source.output.empty() ? "" : to_json(source.output)},
                      {"domain", domain_json(model.domain)}},
                     "\n  ");
}

std::string formula_json(const VariableMap& map) {
  return json_object({{"format", to_json(name_of(map.formula.format))},
                      {"encoding", to_json(name_of(map.formula.encoding))},
                      {"encoder_revision", to_json(map.encoder_revision)},
                      {"simplify", to_json(map.simplify)},
                      {"shuffle_seed", to_json(map.shuffle_seed)},
                      {"variables", to_json(map.formula.variables)},
                      {"constraints", to_json(map.formula.constraints)},
                      {"bytes", to_json(map.formula.bytes)},
                      {"sha256", to_json(map.formula.sha256)}},
                     "\n  ");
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
  if (!format || format->text() != spelling::kMapFormat) {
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
std::pair<std::shared_ptr<const Model>, ModelSource> load_model(const JsonField& root,
                                                                const std::string& key,
                                                                fs::path path, const fs::path& map,
                                                                LoadedQuery& loaded) {
  const JsonField field = root[key];
  if (path.empty()) {
    path = map.parent_path() / field["path"].text();
    if (std::error_code error; !fs::is_regular_file(path, error)) {
      fail("{}: its model is not at {}; say where it is with --{}", map.string(),
           to_json(path.string()), key);
    }
  }
  const std::optional<JsonField> output = field.find("output");
  OnnxModel onnx = read_onnx(path, output ? output->text() : "");
  if (!has_hashes(onnx.source, field)) {
    throw ChangedModel(fmt::format(
        "{}: the model has changed since {} was written (its SHA-256 differs); pass the original "
        "with --{}, or compile again",
        path.string(), map.string(), key));
  }
  loaded.inputs.push_back(path);
  for (const HashedFile& side_file : onnx.source.side_files) {
    loaded.inputs.push_back(path.parent_path() / side_file.path);
  }
  InputDomain domain = read_domain(field["domain"], onnx.graph.input_count);
  auto model = std::make_shared<Model>(lower_onnx(onnx, std::move(domain), loaded.knife_edges));
  return {std::move(model), std::move(onnx.source)};
}

}  // namespace

std::string map_text(const VariableMap& map, const fs::path& path) {
  const LoadedQuery& loaded = map.loaded;
  const Query& query = loaded.query;
  return json_object(
             {{"format", to_json(spelling::kMapFormat)},
              {"version", to_json(kMapVersion)},
              {"formula", formula_json(map)},
              {"model", model_json(loaded.model, *query.model, path)},
              {"other", query.other
                            ? model_json(loaded.other.value_or(loaded.model), *query.other, path)
                            : ""},
              {"knife_edges", to_json(spelling::of(spelling::kKnifeEdges, loaded.knife_edges))},
              {"image", loaded.image_name.empty() ? "" : to_json(loaded.image_name)},
              {"indices", json_array(loaded.indices)},
              {"salient", to_json(loaded.salient)},
              {"query", query_json(query)},
              {"legend", legend_json(map.legend)}},
             "\n ") +
         "\n";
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
  Query& query = loaded.query;
  loaded.inputs = {path};
  loaded.knife_edges = static_cast<KnifeEdges>(root["knife_edges"].one_of(spelling::kKnifeEdges));
  loaded.indices = root["indices"].integers(kNatural);
  if (const auto image = root.find("image")) loaded.image_name = image->text();
  if (const auto salient = root.find("salient")) loaded.salient = salient->number();
  std::tie(query.model, loaded.model) = load_model(root, "model", models.model, path, loaded);
  if (root.find("other")) {
    std::tie(query.other, loaded.other) = load_model(root, "other", models.other, path, loaded);
    if (query.other->domain.ranges != query.model->domain.ranges) {
      root["other"]["domain"]["ranges"].refuse("the ranges of the first model");
    }
  } else if (!models.other.empty()) {
    fail("{}: the query has one model; leave out --other", path.string());
  }
  read_query(root["query"], query);
  map.legend = read_legend(root["legend"], query, map.formula.variables, version);
  if (version == 1 && loaded.knife_edges == KnifeEdges::All && !map.legend.gap) {
    map.legend.gap = {Reason::Kind::EarlierEncoder,
                      "a batch norm or scale that is folded into weights"};
  }
  return map;
}

}  // namespace bnn
