#include "lib/base/error.hpp"
#include "tools/bnnbench/commands.hpp"

namespace bnn {

namespace fs = std::filesystem;

namespace {

// A row that says less than another of the same job gives way to it.
bool is_undecided(const fs::path& row_file) {
  const Rows rows = read_rows(row_file);
  return rows.empty() || cell(rows[0], "answer") == "unknown" ||
         cell(rows[0], "verdict") == "unknown";
}

void copy_missing(const fs::path& from, const fs::path& to, bool journal) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(from)) {
    const fs::path name = entry.path().lexically_relative(from), target = to / name;
    if (!entry.is_regular_file() || (*name.begin() == "journal") != journal) continue;
    if (fs::exists(target) &&
        !(name.extension() == ".row" && is_undecided(target) && !is_undecided(entry.path()))) {
      continue;
    }
    make_folder(target.parent_path());
    const fs::path staging = fs::path(target) += ".part";
    fs::copy_file(entry.path(), staging, fs::copy_options::overwrite_existing);
    fs::rename(staging, target);
  }
}

ExitCode run_merge(const Arguments& arguments) {
  const Family family(arguments.text("output").value_or(arguments.positional.front()));
  for (const fs::path source : arguments.positional) {
    if (!fs::is_directory(source / "journal")) {
      fail("{}: it has no journal; name a folder that bnnbench wrote", source.string());
    }
    const fs::path way = fs::weakly_canonical(fs::absolute(family.folder()))
                             .lexically_relative(fs::canonical(source));
    if (way == ".") continue;
    if (*way.begin() != "..")
      fail("{}: it holds the output folder; choose one beside it", source.string());
    // The journal last: a row promises that its files are there.
    copy_missing(source, family.folder(), false);
    copy_missing(source, family.folder(), true);
  }
  if (fs::exists(family.folder() / "journal/instances")) family.publish();
  if (fs::exists(family.folder() / "journal/runs")) publish_results(family);
  write_file("-", publish_cubes(family.folder()));
  for (const std::string& gap : {family.instances().gap(), family.runs().gap()}) {
    if (!gap.empty())
      fail("{}; run their shards again, or delete that file to do without them", gap);
  }
  return ExitCode::Success;
}

}  // namespace

Command merge_command() {
  return {"merge",
          "DIR... [-o DIR]",
          "Gather the work of shards, and fail if any of it is missing.",
          1,
          1 << 20,
          {{"Merging", {{"output,o", "DIR", "where it all goes (default: the first folder)"}}}},
          run_merge};
}

}  // namespace bnn
