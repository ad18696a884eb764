// Naming and writing one instance of a family.
#include <algorithm>
#include <cctype>
#include <cstdio>

#include "formats/report/witness_files.hpp"
#include "formats/stream/compression.hpp"
#include "formats/stream/input.hpp"
#include "lib/base/error.hpp"
#include "lib/compile/compile.hpp"
#include "tools/bnnbench/family.hpp"
#include "tools/bnnbench/gbd_hash.hpp"
#include "tools/bnnbench/provenance.hpp"

namespace bnn {

namespace fs = std::filesystem;

namespace {

// In letters that every tool and shell takes as they are.
std::string plain_letters(std::string text) {
  text.resize(std::min<std::size_t>(text.size(), 48));
  for (char& letter : text) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) letter = '_';
  }
  return text;
}

// A file's name without its endings.
std::string name_part(const fs::path& file) {
  return plain_letters((compression_of(file) != nullptr ? file.stem() : file).stem());
}

template <typename Value>
std::string optional_cell(const std::optional<Value>& value) {
  return value ? std::to_string(*value) : "";
}

Row query_cells(const BenchQuery& bench) {
  const LoadedQuery& loaded = bench.loaded;
  const Query& query = loaded.query;
  Row row = {{"query", query_id(loaded)},
             {"model", loaded.model.file.path.filename()},
             {"image", bench.image},
             {"recipe", bench.recipe},
             {"dials", setting_text(bench.dials)},
             {"property", std::string(name_of(query.property))},
             {"task", query.minimize             ? "minimize"
                      : query.count != Count::No ? "count"
                                                 : "decide"},
             {"epsilon", bench.epsilon}};
  if (query.budget || query.minimize) row["norm"] = name_of(query.norm);
  if (bench.from_data_set && loaded.indices.size() == 1)
    row["index"] = std::to_string(loaded.indices.front());
  if (query.labels.size() == 1) row["label"] = std::to_string(query.labels.front().value);
  if (query.target) row["target"] = std::to_string(query.target->value);
  if (!query.mask.empty()) {
    row["mask"] = std::to_string(std::count(query.mask.begin(), query.mask.end(), true));
  }
  return row;
}

// Passes bytes on, and counts and hashes them.
struct MeasuredSink : ByteSink {
  explicit MeasuredSink(ByteSink& sink) : next(sink) {}
  void write(std::string_view bytes) override {
    next.write(bytes);
    digest.write(bytes);
    size += bytes.size();
  }

  ByteSink& next;
  Digest digest;
  std::uint64_t size = 0;
};

// Whether the file is there, and unpacks to bytes with this hash.
bool copy_if_intact(const fs::path& path, const std::string& hash, ByteSink& copy) {
  MeasuredSink measured(copy);
  std::optional<InputFile> source;
  for (std::vector<char> block(1 << 18);;) {
    std::size_t size = 0;
    try {
      size = (source ? *source : source.emplace(path)).read(block);
    } catch (const Error&) {
      return false;
    }
    if (size == 0) return measured.digest.finish() == hash;
    measured.write({block.data(), size});
  }
}

// Sets the row's cells about the file.
WrittenFormula write_instance(const Circuit& circuit, const Variant& variant, Row& row,
                              ByteSink& file) {
  const bool is_cnf = variant.formula.format == Format::Cnf;
  GbdHash gbd(file);
  MeasuredSink measured(is_cnf ? gbd : file);
  Provenance commented(row, variant.formula.format, measured);
  WrittenFormula written = write_variant(circuit, variant, commented);
  row["variables"] = std::to_string(written.info.variables);
  row["constraints"] = std::to_string(written.info.constraints);
  row["bytes"] = std::to_string(measured.size);
  row["sha256"] = measured.digest.finish();
  row["plain_sha256"] = written.plain_sha256;
  row["gbd_hash"] = is_cnf ? gbd.finish() : "";
  return written;
}

}  // namespace

std::vector<Option> instance_options() {
  return {{"compression", "NAME", "xz (default), zst, gz, bz2 or none"},
          {"answer-limit", "SECONDS",
           "how long bnnsolve's engines may look for each query's answer (default: 10)"}};
}

InstanceOptions read_instance_options(const Arguments& arguments) {
  InstanceOptions options;
  if (const auto name = arguments.choice("compression", {"xz", "zst", "gz", "bz2", "none"}))
    options.compression = name == "none" ? "" : "." + *name;
  options.keep_all = arguments.has("keep-all");
  options.comments = arguments.has("comments");
  options.answer_seconds =
      arguments.number("answer-limit", 0, 1e7).value_or(options.answer_seconds);
  return options;
}

std::string query_id(const LoadedQuery& loaded) {
  return sha256(query_identity(loaded)).substr(0, 16);
}

std::string instance_name(const BenchQuery& query, const Variant& variant,
                          const InstanceOptions& options) {
  const Row row = query_cells(query);
  std::string name = query.recipe.empty() ? name_part(cell(row, "model")) : query.recipe;
  const auto add = [&](const std::string& tag, const std::string& value) {
    if (!value.empty()) name += fmt::format("-{}{}", tag, value);
  };
  if (query.recipe.empty()) {
    if (query.loaded.query.property != Property::Robustness) add("", cell(row, "property"));
    add("", name_part(query.image));
    add("i", cell(row, "index"));
    add("L", cell(row, "norm"));
    add("eps", query.epsilon);
    add("to", cell(row, "target"));
    add("mask", cell(row, "mask"));
  }
  for (const auto& [dial, value] : query.dials) add(plain_letters(dial), plain_letters(value));
  const FormulaOptions& formula = variant.formula;
  if (ending_of(formula.format).substr(1) != name_of(formula.format)) {
    add("", std::string(name_of(formula.format)));
  }
  add("", std::string(name_of(formula.encoding)));
  add("shuffle", optional_cell(variant.shuffle_seed));
  add("", sha256(fmt::format("{} {}", cell(row, "query"), kEncoderRevision)).substr(0, 8));
  return fmt::format("{}{}{}", name, ending_of(formula.format), options.compression);
}

bool Family::has(const std::string& name, const InstanceOptions& options) const {
  const std::optional<Row> row = instances().find(name);
  if (!row || (options.keep_all && cell(*row, "keep").empty())) return false;
  if (cell(*row, "answer") == "unknown" &&
      cell_value(*row, "answer_limit") < options.answer_seconds) {
    return false;
  }
  if (!cell(*row, "reason").empty()) return true;
  NoSink nowhere;
  return options.comments != cell(*row, "comments").empty() &&
         copy_if_intact(folder_ / name, cell(*row, "sha256"), nowhere) &&
         copy_if_intact(folder_ / cell(*row, "map"), cell(*row, "map_sha256"), nowhere);
}

// With its own copy of the model a family can be moved, and its maps are the same in any folder.
void Family::adopt_model(ModelSource& source) const {
  std::vector<HashedFile> files = {{source.file.path.filename(), source.file.sha256}};
  files.insert(files.end(), source.side_files.begin(), source.side_files.end());
  std::string hashes;
  for (const HashedFile& file : files) hashes += file.sha256;
  const fs::path home = folder_ / "models" / sha256(hashes).substr(0, 8);
  for (const auto& [path, hash] : files) {
    if (NoSink nowhere; copy_if_intact(home / path, hash, nowhere)) continue;
    make_folder((home / path).parent_path());
    write_file(home / path,
               source.bytes ? *source.bytes
                            : read_file(source.file.path.parent_path() / path, kLargestModelBytes));
  }
  source.file.path = home / files.front().path;
  source.bytes.reset();
}

void Family::add_figure(const std::string& query_id, const Query& query,
                        const Answer& answer) const {
  const fs::path path = figure_path(query_id);
  if (!answer.witness || fs::exists(path)) return;
  make_folder(path.parent_path());
  write_file(path, figure_png(query, answer));
}

Row Family::add(const BenchQuery& query, const Circuit& circuit, const Assessment& assessment,
                const Variant& variant, const InstanceOptions& options) const {
  const std::string name = instance_name(query, variant, options);
  Row row = query_cells(query);
  row.insert(assessment.cells.begin(), assessment.cells.end());
  row.insert({{"file", name},
              {"format", std::string(name_of(variant.formula.format))},
              {"encoding", std::string(name_of(variant.formula.encoding))},
              {"shuffle_seed", optional_cell(variant.shuffle_seed)},
              {"answer_limit", fmt::format("{}", options.answer_seconds)},
              {"comments", options.comments ? "yes" : ""},
              {"keep", options.keep_all ? "yes" : ""}});
  make_folder(folder_);
  if (is_constant(circuit) && !options.keep_all) {
    row["reason"] = "folds to a constant";
  } else {
    OutputFile file(folder_ / name);
    WrittenFormula written = write_instance(circuit, variant, row, file);
    VariableMap map{query.loaded, std::move(written.legend), written.info};
    map.shuffle_seed = variant.shuffle_seed;
    adopt_model(map.loaded.model);
    if (map.loaded.other) adopt_model(*map.loaded.other);
    file.finish();
    const fs::path map_path = folder_ / (row["map"] = name + ".json");
    const std::string text = map_text(map, map_path);
    row["map_sha256"] = sha256(text);
    write_file(map_path, text);
    file.commit();
    add_figure(row["query"], query.loaded.query, assessment.answer);
  }
  instances().put(name, row);
  return row;
}

void Family::unpack(const Row& instance, const VariableMap& map, const fs::path& plain) const {
  const fs::path path = folder_ / cell(instance, "file");
  const auto copy = [&] {
    OutputFile file(plain);
    if (!copy_if_intact(path, cell(instance, "sha256"), file)) return false;
    file.commit();
    return true;
  };
  if (copy()) return;
  Row row = instance;
  OutputFile file(path);
  write_instance(compile(map.loaded.query),
                 {{map.formula.format, map.formula.encoding}, map.shuffle_seed}, row, file);
  if (row["sha256"] != cell(instance, "sha256")) {
    fail(
        "{}: it is damaged or missing, and this release writes another formula for its query; "
        "restore it, or generate the family again",
        path.string());
  }
  file.commit();
  fmt::print(stderr, "note: {} was damaged or missing, and is made again\n", path.string());
  if (!copy()) fail("{}: it cannot be read back", path.string());
}

}  // namespace bnn
