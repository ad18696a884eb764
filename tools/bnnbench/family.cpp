#include "tools/bnnbench/family.hpp"

#include <cstdio>

#include "lib/base/error.hpp"

namespace bnn {

namespace fs = std::filesystem;

namespace {

std::vector<std::string> instance_columns(std::initializer_list<const char*> more) {
  std::vector<std::string> columns = {
      "file",   "model",          "image", "index",  "property", "label",        "target",
      "norm",   "epsilon",        "mask",  "format", "encoding", "shuffle_seed", "free_bits",
      "answer", "established_by", "cost",  "count",  "query"};
  columns.insert(columns.end(), more.begin(), more.end());
  return columns;
}

bool is_plain_name(const std::string& name) {
  return !name.empty() && name.find('/') == std::string::npos && !name.starts_with('.');
}

void check_file_names(const Row& row, const fs::path& source) {
  if (is_plain_name(cell(row, "file")) && is_plain_name(cell(row, "map")) &&
      is_plain_name(cell(row, "query"))) {
    return;
  }
  fail("{}: the row of '{}' must name a file, a map and a query within the family's folder",
       source.string(), cell(row, "file"));
}

}  // namespace

void Family::publish() const {
  Rows kept, dropped;
  instances().publish([&](Rows rows) {
    kept.clear();
    dropped.clear();
    // Of equal formulas the first stays, whichever shard came first.
    sort_rows(rows, {"model", "image", "index", "epsilon", "mask", "free_bits", "file"});
    std::map<std::string, std::string> first_with;
    for (Row& row : rows) {
      if (cell(row, "reason").empty()) {
        check_file_names(row, folder_ / "journal");
        const std::string content = cell(row, "plain_sha256") + cell(row, "shuffle_seed");
        const auto [first, is_new] = first_with.emplace(content, row["file"]);
        if (!is_new && cell(row, "keep").empty()) {
          row["reason"] = "duplicate of " + first->second;
          fs::remove(folder_ / row["file"]);
          fs::remove(folder_ / row["map"]);
        }
      }
      (cell(row, "reason").empty() ? kept : dropped).push_back(std::move(row));
    }
    const auto columns = instance_columns({"variables", "constraints", "bytes", "sha256",
                                           "gbd_hash", "map", "recipe", "dials", "task", "comments",
                                           "witness_density", "narrowest_cut", "bnnsolve_seconds"});
    write_file(folder_ / "left-out.csv",
               table_text(instance_columns({"reason", "recipe", "dials"}), dropped));
    write_file(folder_ / "description-draft.md", family_description(kept));
    write_file(folder_ / "manifest.csv", table_text(columns, kept));
  });

  const auto count = [&](const char* answer) { return rows_with(kept, "answer", answer).size(); };
  fmt::print(stderr, "{}: {} instances ({} sat, {} unsat, {} unknown)\n",
             (folder_ / "manifest.csv").string(), kept.size(), count("sat") + count("optimum"),
             count("unsat"), count("unknown"));
  if (dropped.empty()) return;
  const std::size_t constants = rows_with(dropped, "reason", "folds to a constant").size();
  fmt::print(stderr, "{}: {} left out ({} duplicates, {} that fold to a constant)\n",
             (folder_ / "left-out.csv").string(), dropped.size(), dropped.size() - constants,
             constants);
}

Rows Family::manifest() const {
  const fs::path path = folder_ / "manifest.csv";
  if (!fs::exists(path)) {
    fail("{}: it has no manifest.csv; name a folder that 'bnnbench generate' wrote",
         folder_.string());
  }
  Rows rows = read_rows(path);
  for (const Row& row : rows) check_file_names(row, path);
  return rows;
}

Rows Family::left_out() const {
  const fs::path path = folder_ / "left-out.csv";
  return fs::exists(path) ? read_rows(path) : Rows();
}

}  // namespace bnn
