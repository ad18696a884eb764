// Cube and conquer across machines: each shard refutes its share of one query's cubes, or finds a
// witness. The query has no witness only once every shard has refuted its share.
#include "formats/report/witness_files.hpp"
#include "lib/base/error.hpp"
#include "tools/bnnbench/commands.hpp"
#include "tools/common/query_options.hpp"

namespace bnn {

namespace {

Journal cube_journal(const std::filesystem::path& folder) {
  return Journal(folder / "journal/cubes");
}

Row conquer(const Arguments& arguments, const Query& query, const Variant& variant,
            const std::filesystem::path& folder) {
  const std::string command = arguments.text("solver").value_or("cadical -q");
  const Contender contender{.name = command, .command = command, .variant = variant};
  RunLimits limits = read_limits(arguments);
  const Attempt attempt = attempt_query(contender, query, limits);
  if (attempt.status == Attempt::Status::Wrong || attempt.status == Attempt::Status::Error) {
    fail("'{}' failed: {}", command, note_text(attempt.answer));
  }
  make_folder(folder);
  write_witness_files(query, attempt.answer, {folder / "witness.npy"});
  return result_row({}, contender, limits, attempt);
}

ExitCode run_cubes(const Arguments& arguments) {
  const std::filesystem::path folder = output_folder(arguments);
  const LoadedQuery loaded = load_queries(arguments).only();
  refuse_overwriting(std::vector{folder / "witness.npy", folder / "cubes.csv"}, loaded.inputs);
  const Shard shard = read_shard(arguments);
  Variant variant{{Format::Icnf, parse_encoding(arguments.text("encoding").value_or("auto"))}};
  FormulaOptions& formula = variant.formula;
  formula.cube_variables =
      static_cast<int>(arguments.integer("cube-variables", 0, 24).value_or(formula.cube_variables));
  formula.shard = shard.index;
  formula.shard_count = shard.count;

  // Shares of different splits do not add up to the whole.
  const std::string split = fmt::format("{}-{}-{}-{}", query_id(loaded), kEncoderRevision,
                                        formula.cube_variables, shard.count);
  const Journal journal = cube_journal(folder);
  const Rows earlier = journal.rows();
  if (rows_with(earlier, "split", split).size() != earlier.size()) {
    fail("{}: it holds the cubes of another query or split; choose another folder",
         folder.string());
  }
  const auto key = [&](int index) { return fmt::format("{}-{}", split, index); };
  const bool is_done = cell(journal.find(key(shard.index)).value_or(Row()), "status") == "solved";
  if (!is_done && rows_with(earlier, "verdict", "sat").empty()) {
    Row row = conquer(arguments, loaded.query, variant, folder);
    row.insert({{"split", split},
                {"shard", std::to_string(shard.index)},
                {"shards", std::to_string(shard.count)}});
    journal.put(key(shard.index), row);
  }
  write_file("-", publish_cubes(folder));
  return ExitCode::Success;
}

}  // namespace

std::string publish_cubes(const std::filesystem::path& folder) {
  std::string verdict;
  cube_journal(folder).publish([&](Rows rows) {
    if (rows.empty()) return;
    if (distinct_cells(rows, "split").size() > 1) {
      fail("{}: it holds the cubes of several queries or splits; keep them apart", folder.string());
    }
    sort_rows(rows, {"shard"});
    write_file(folder / "cubes.csv", table_text({"shard", "shards", "status", "verdict", "seconds",
                                                 "cpu_seconds", "note", "command", "split"},
                                                rows));
    const std::size_t refuted = rows_with(rows, "verdict", "unsat").size();
    const std::string& shards = cell(rows.front(), "shards");
    if (!rows_with(rows, "verdict", "sat").empty()) {
      verdict = fmt::format("sat: {} replays\n", (folder / "witness.npy").string());
    } else {
      verdict =
          fmt::format("{}: the solver claims to have refuted {} of {} shards\n",
                      std::to_string(refuted) == shards ? "unsat" : "unknown", refuted, shards);
    }
  });
  return verdict;
}

Command cubes_command() {
  OptionGroup options{
      "Cubes",
      {{"folder,o", "DIR", "the folder that all shards of this query share"},
       {"solver", "COMMAND", "a solver for iCNF, as for 'run' (default: cadical -q)"},
       {"cube-variables", "N", "split on this many inputs (default: 10)"},
       {"encoding", "NAME", "auto (default), adder, sequential, totalizer or sorter"},
       shard_option("cubes")}};
  for (const Option& option : limit_options()) options.options.push_back(option);
  return {"cubes",
          "MODEL.onnx [SPEC] -o DIR --shard I/N [options]",
          "Solve a share of one hard query's cubes, and print the verdict of all shards so far.",
          1,
          2,
          {options, query_options()},
          run_cubes};
}

}  // namespace bnn
