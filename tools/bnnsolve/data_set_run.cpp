#include "tools/bnnsolve/data_set_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "formats/map/names.hpp"
#include "formats/report/report.hpp"
#include "formats/report/scope.hpp"
#include "formats/stream/csv.hpp"
#include "formats/stream/output.hpp"
#include "lib/base/parallel.hpp"
#include "tools/bnnsolve/data_set_summary.hpp"
#include "tools/bnnsolve/numbered_witnesses.hpp"
#include "tools/bnnsolve/solve_options.hpp"
#include "tools/common/progress.hpp"
#include "tools/common/shard.hpp"

namespace bnn {
namespace {

constexpr std::int64_t kRowVersion = 2;

struct ImageRow {
  std::string text;
  bool correct = false;  // the network gives the image its label
};

template <typename Number>
std::string number_or_blank(std::optional<Number> number) {
  return number ? fmt::format("{}", *number) : "";
}

std::string row_header() {
  return csv_line({"index",      "label",       "prediction",      "verdict",     "checked",
                   "cost",       "lower_bound", "count",           "exact",       "region_size",
                   "source",     "note",        "version",         "evidence",    "count_low",
                   "count_high", "label_doubt", "model_sha256",    "image",       "scaling",
                   "norm",       "epsilon",     "network_epsilon", "restriction", "knife_edge",
                   "claim"});
}

ImageRow row_of(const LoadedQuery& loaded, const Answer& answer, bool as_json) {
  const Query& query = loaded.query;
  const std::int64_t index = loaded.indices.front();
  const Scope scope(loaded);
  const std::int64_t prediction = scope.prediction.value().top.value;
  std::optional<std::int64_t> label;
  if (!query.labels.empty()) label = query.labels.front().value;
  ImageRow row{"", !scope.misclassified};
  if (as_json) {
    ReportFields fields{{"version", kRowVersion}, {"index", index}, {"prediction", prediction}};
    if (label) fields.emplace_back("label", *label);
    row.text = report_json(loaded, answer, fields);
    return row;
  }
  const Tally tally = answer.tally.value_or(Tally{});
  const std::string count = answer.tally ? count_text(tally) : "";
  row.text = csv_line({std::to_string(index),
                       number_or_blank(label),
                       std::to_string(prediction),
                       std::string(name_of(answer.verdict)),
                       fmt::format("{}", answer.checked()),
                       answer.witness ? number_or_blank(answer.replay.cost) : "",
                       number_or_blank(answer.lower_bound),
                       count,
                       count.empty() ? "" : fmt::format("{}", tally.is_exact()),
                       tally.region_size,
                       answer.source,
                       note_text(answer),
                       std::to_string(kRowVersion),
                       std::string(name_of(answer.evidence)),
                       tally.low,
                       tally.high,
                       scope.prediction->doubt,
                       loaded.model.file.sha256,
                       loaded.image_name,
                       scope.scaling,
                       std::string(name_of(query.norm)),
                       number_or_blank(scope.epsilon),
                       number_or_blank(scope.network_epsilon),
                       scope.restriction,
                       std::string(spelling::of(spelling::kKnifeEdges, loaded.knife_edges)),
                       meaning_text(query, answer)});
  return row;
}

// Rows arrive in any order and leave in the order of their positions.
class RowPrinter {
 public:
  explicit RowPrinter(std::size_t count) : count_(count), progress_("solving") {}

  void add(std::size_t position, ImageRow row, const Answer& answer) {
    const std::lock_guard lock(mutex_);
    summary_.add(answer, row.correct);
    waiting_.emplace(position, std::move(row.text));
    while (waiting_.contains(printed_)) print_first();
    progress_.show(static_cast<double>(summary_.size()) / static_cast<double>(count_));
  }

  // After an interrupt, some rows may still wait for one that never started.
  void finish() {
    while (!waiting_.empty()) print_first();
    progress_.clear();
  }

  const DataSetSummary& summary() const { return summary_; }

 private:
  void print_first() {
    progress_.clear();
    write_file("-", waiting_.begin()->second);
    waiting_.erase(waiting_.begin());
    ++printed_;
  }

  std::mutex mutex_;
  std::size_t count_;
  ProgressBar progress_;
  std::map<std::size_t, std::string> waiting_;
  DataSetSummary summary_;
  std::size_t printed_ = 0;
};

}  // namespace

void solve_data_set(const Arguments& arguments, const QuerySet& queries, SolveOptions options) {
  const Shard shard = read_shard(arguments);
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < queries.size(); ++position) {
    if (shard.contains(position)) positions.push_back(position);
  }
  const LoadedQuery first = queries.at(0);
  numbered_witness_paths(arguments, first, first.indices.front());
  const bool as_json = arguments.has("json");
  if (!as_json) write_file("-", row_header());

  const int side_by_side = std::clamp<std::size_t>(positions.size(), 1, options.threads);
  options.threads /= side_by_side;
  const std::optional<double> seconds = read_time_limit(arguments);
  RowPrinter printer(positions.size());
  first_success(positions.size(), side_by_side, [&](const Task& task) {
    const LoadedQuery loaded = queries.at(positions[task.index]);
    const Control control({.seconds = seconds});
    const Answer answer = solve(loaded.query, options);
    write_witness_files(loaded.query, answer,
                        numbered_witness_paths(arguments, loaded, loaded.indices.front()));
    printer.add(task.index, row_of(loaded, answer, as_json), answer);
    return false;
  });
  printer.finish();
  fmt::print(stderr, "{}",
             printer.summary().text(first, positions.size(), queries.has_given_labels()));
}

}  // namespace bnn
