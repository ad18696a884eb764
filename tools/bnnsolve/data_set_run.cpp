#include "tools/bnnsolve/data_set_run.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>

#include "formats/data_set/page.hpp"
#include "formats/data_set/summary.hpp"
#include "formats/stream/input.hpp"
#include "formats/stream/output.hpp"
#include "lib/base/error.hpp"
#include "tools/bnnsolve/gates.hpp"
#include "tools/bnnsolve/numbered_witnesses.hpp"
#include "tools/common/certificates.hpp"
#include "tools/common/progress.hpp"
#include "tools/common/shard.hpp"
#include "tools/common/solve_options.hpp"

namespace bnn {
namespace {

constexpr std::uint64_t kMostRowBytes = std::uint64_t{4} << 30;
constexpr std::array kRowOptions = {"shard", "resume", "summary", "report", "min-certified"};

// Images finish in any order. Standard output gets them in their own, and the file of --resume at
// once, so that a kill loses none.
class RowWriter {
 public:
  RowWriter(std::filesystem::path file, RowStyle style) : path_(std::move(file)), style_(style) {}

  void start(DataSetRun& run) {
    if (path_.empty()) return write_file("-", row_header(style_));
    if (std::filesystem::exists(path_))
      run.resume(parse_rows(read_file(path_, kMostRowBytes), path_, style_), path_);
    write_file(path_, run.rows_text());
    file_.open(path_, std::ios::app | std::ios::binary);
  }

  void add(std::size_t image, const std::vector<Solved>& /*answers*/,
           const std::vector<ResultRow>& rows) {
    std::string text;
    for (const ResultRow& row : rows) text += row.text;
    if (path_.empty()) {
      waiting_[image] = std::move(text);
      while (waiting_.contains(printed_)) print_first();
    } else if (!(file_ << text << std::flush)) {
      fail("{}: cannot write it; is the disk full?", path_.string());
    }
  }

  // After an interrupt, some rows may still wait for one that never started.
  void finish(const DataSetRun& run) {
    while (!waiting_.empty()) print_first();
    if (!path_.empty()) write_file(path_, run.rows_text());
    progress.clear();
  }

  ProgressBar progress{"solving"};

 private:
  void print_first() {
    if (isatty(STDOUT_FILENO) != 0) progress.clear();
    write_file("-", waiting_.extract(waiting_.begin()).mapped());
    ++printed_;
  }

  std::filesystem::path path_;
  RowStyle style_;
  std::ofstream file_;
  std::map<std::size_t, std::string> waiting_;
  std::size_t printed_ = 0;
};

void check_outputs(const Arguments& arguments, const LoadedQuery& first) {
  const std::filesystem::path rows = arguments.path("resume");
  for (const char* option : {"resume", "summary", "report"})
    arguments.refuse(option, arguments.text(option) == "-",
                     "name a file; standard output is for the rows");
  arguments.refuse("resume", compression_of(rows) != nullptr,
                   "rows are added to this file one by one, so it cannot be compressed");
  arguments.refuse("resume",
                   std::filesystem::exists(rows) && !std::filesystem::is_regular_file(rows),
                   "name a plain file");
  arguments.refuse("archive", !rows.empty(),
                   "it needs every answer of one run; drop it or --resume");
  refuse_overwriting(std::vector{rows, arguments.path("summary"), arguments.path("report"),
                                 arguments.path("archive")},
                     first.inputs);
  numbered_witness_paths(arguments, first, first.indices.front());
}

}  // namespace

OptionGroup data_set_options() {
  return {"Data sets",
          {{"resume", "FILE",
            "write the rows to this file, and keep those that an earlier run left in it"},
           {"summary", "FILE", "write the totals as JSON"},
           {"report", "FILE", "write one HTML page with the claim, curves and witnesses"},
           shard_option("images")}};
}

bool asks_for_rows(const Arguments& arguments) {
  return std::ranges::any_of(kRowOptions,
                             [&](const char* option) { return arguments.has(option); });
}

bool gives_rows(const Arguments& arguments, const QuerySet& queries) {
  for (const char* option : kRowOptions) {
    arguments.refuse(option, !queries.is_by_image(),
                     "it is for the images of a data set, and this is one query");
  }
  if (!queries.is_by_image()) queries.refuse_several_radii();
  return asks_for_rows(arguments) || queries.size() > 1 || queries.radii().size() > 1;
}

ExitCode solve_data_set(const Arguments& arguments, const QuerySet& queries,
                        const SolveOptions& options) {
  const Shard shard = read_shard(arguments);
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < queries.size(); ++position) {
    if (shard.contains(position)) positions.push_back(position);
  }
  const RowStyle style = arguments.has("json") ? RowStyle::Json : RowStyle::Csv;
  RowWriter writer(arguments.path("resume"), style);
  const auto write_witness = [&](const Solved& solved) {
    const auto& [loaded, answer] = solved;
    write_witness_files(loaded.query, answer,
                        numbered_witness_paths(arguments, loaded, loaded.indices.front()));
  };
  DataSetArchive archive(arguments, options);
  DataSetRun run(
      queries, std::move(positions),
      {options, read_time_limit(arguments), style, std::bind_front(&DataSetArchive::add, &archive),
       write_witness, std::bind_front(&RowWriter::add, &writer)});
  check_outputs(arguments, run.sample());
  const Gates gates(arguments, run.sample().query);
  // Opened now, so that a wrong path shows before the work.
  std::optional<OutputFile> summary_file, report_file;
  if (arguments.has("summary")) summary_file.emplace(arguments.path("summary"));
  if (arguments.has("report")) report_file.emplace(arguments.path("report"));

  archive.open(run.sample());
  writer.start(run);
  const Control control = writer.progress.follow();
  run.solve_all();
  writer.finish(run);

  const Summary summary(run);
  fmt::print(stderr, "{}", summary.text());
  archive.finish();
  if (summary_file) {
    summary_file->write(summary.json());
    summary_file->commit();
  }
  if (report_file) {
    report_file->write(report_page(run));
    report_file->commit();
  }
  return gates.judge(summary);
}

}  // namespace bnn
