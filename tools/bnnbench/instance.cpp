// Naming and writing one instance of a family.
#include <array>
#include <bit>
#include <cctype>

#include "formats/map/variable_map.hpp"
#include "formats/report/report.hpp"
#include "formats/report/witness_files.hpp"
#include "formats/stream/compression.hpp"
#include "formats/stream/input.hpp"
#include "lib/base/error.hpp"
#include "tools/bnnbench/family.hpp"
#include "tools/bnnbench/gbd_hash.hpp"

namespace bnn {

namespace fs = std::filesystem;

namespace {

constexpr std::uint64_t kMostModelBytes = std::uint64_t{1} << 32;

// A file's name without its endings, in letters that every tool and shell takes as they are.
std::string name_part(const fs::path& file) {
  std::string part = (compression_of(file) != nullptr ? file.stem() : file).stem();
  part.resize(std::min<std::size_t>(part.size(), 48));
  for (char& letter : part) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) letter = '_';
  }
  return part;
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
             {"property", std::string(name_of(query.property))},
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

Row answer_cells(const Answer& answer) {
  Row row = {{"answer", std::string(name_of(answer.verdict))}};
  if (answer.verdict == Verdict::Unknown) return row;
  row["established_by"] = answer.source + (answer.witness ? ", witness replayed" : "");
  if (answer.verdict == Verdict::Optimum) row["cost"] = optional_cell(answer.replay.cost);
  if (answer.tally && answer.tally->is_exact()) row["count"] = answer.tally->low;
  return row;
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
  std::string name = name_part(cell(row, "model"));
  const auto add = [&](const char* tag, const std::string& value) {
    if (!value.empty()) name += fmt::format("-{}{}", tag, value);
  };
  if (query.loaded.query.property != Property::Robustness) add("", cell(row, "property"));
  add("", name_part(query.image));
  add("i", cell(row, "index"));
  add("L", cell(row, "norm"));
  add("eps", query.epsilon);
  add("to", cell(row, "target"));
  add("mask", cell(row, "mask"));
  const FormulaOptions& formula = variant.formula;
  if (ending_of(formula.format).substr(1) != name_of(formula.format)) {
    add("", std::string(name_of(formula.format)));
  }
  add("", std::string(name_of(formula.encoding)));
  add("shuffle", optional_cell(variant.shuffle_seed));
  add("", sha256(fmt::format("{} {}", cell(row, "query"), kEncoderRevision)).substr(0, 8));
  return fmt::format("{}{}{}", name, ending_of(formula.format), options.compression);
}

// With its own copy of the model a family can be moved, and its maps are the same in any folder.
void Family::adopt_model(ModelSource& source) const {
  std::string hashes = source.file.sha256;
  std::vector<fs::path> files = {source.file.path.filename()};
  for (const HashedFile& side_file : source.side_files) {
    hashes += side_file.sha256;
    files.push_back(side_file.path);
  }
  const fs::path home = folder_ / "models" / sha256(hashes).substr(0, 8);
  for (const fs::path& file : files) {
    if (fs::exists(home / file)) continue;
    make_folder((home / file).parent_path());
    write_file(home / file, read_file(source.file.path.parent_path() / file, kMostModelBytes));
  }
  source.file.path = home / files.front();
}

void Family::add_figure(const std::string& query_id, const Query& query,
                        const Answer& answer) const {
  const fs::path path = figure_path(query_id);
  if (!answer.witness || fs::exists(path)) return;
  make_folder(path.parent_path());
  write_file(path, figure_png(query, answer));
}

Row Family::add(const BenchQuery& query, const Circuit& circuit, const Answer& answer,
                const Variant& variant, const InstanceOptions& options) const {
  const std::string name = instance_name(query, variant, options);
  Row row = query_cells(query);
  row.merge(answer_cells(answer));
  int free_bits = 0;
  for (const Choice& choice : circuit.legend.choices) {
    free_bits += static_cast<int>(std::bit_width<std::uint64_t>(choice.state_count() - 1));
  }
  row.insert({{"file", name},
              {"format", std::string(name_of(variant.formula.format))},
              {"encoding", std::string(name_of(variant.formula.encoding))},
              {"shuffle_seed", optional_cell(variant.shuffle_seed)},
              {"free_bits", std::to_string(free_bits)},
              {"answer_limit", fmt::format("{}", options.answer_seconds)},
              {"keep", options.keep_all ? "yes" : ""}});
  make_folder(folder_);
  if (is_constant(circuit) && !options.keep_all) {
    row["reason"] = "folds to a constant";
  } else {
    OutputFile file(folder_ / name);
    GbdHash gbd(file);
    const bool is_cnf = variant.formula.format == Format::Cnf;
    WrittenFormula written =
        write_variant(circuit, variant, is_cnf ? static_cast<ByteSink&>(gbd) : file);
    VariableMap map{query.loaded, std::move(written.legend), written.info};
    map.shuffle_seed = variant.shuffle_seed;
    adopt_model(map.loaded.model);
    if (map.loaded.other) adopt_model(*map.loaded.other);
    row.insert({{"map", name + ".json"},
                {"variables", std::to_string(written.info.variables)},
                {"constraints", std::to_string(written.info.constraints)},
                {"bytes", std::to_string(written.info.bytes)},
                {"sha256", written.info.sha256},
                {"plain_sha256", written.plain_sha256},
                {"gbd_hash", is_cnf ? gbd.finish() : ""}});
    file.finish();
    write_file(folder_ / row["map"], map_text(map, folder_ / row["map"]));
    file.commit();
    add_figure(row["query"], query.loaded.query, answer);
  }
  instances().put(name, row);
  return row;
}

}  // namespace bnn
