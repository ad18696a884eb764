#include "tools/bnnsolve/data_set_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "formats/report/report.hpp"
#include "formats/stream/output.hpp"
#include "lib/base/parallel.hpp"
#include "tools/bnnsolve/data_set_summary.hpp"
#include "tools/bnnsolve/numbered_witnesses.hpp"
#include "tools/bnnsolve/solve_options.hpp"
#include "tools/common/progress.hpp"
#include "tools/common/shard.hpp"

namespace bnn {
namespace {

// Rows arrive in any order and leave in the order of their positions.
class RowPrinter {
 public:
  explicit RowPrinter(std::size_t count) : count_(count), progress_("solving") {}

  void add(std::size_t position, std::string row, const Answer& answer, bool is_correct) {
    const std::lock_guard lock(mutex_);
    summary_.add(answer, is_correct);
    waiting_.emplace(position, std::move(row));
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

void solve_data_set(const Arguments& arguments, const QuerySet& queries, const LoadedQuery& first,
                    SolveOptions options) {
  const Shard shard = read_shard(arguments);
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < queries.size(); ++position) {
    if (shard.contains(position)) positions.push_back(position);
  }

  numbered_witness_paths(arguments, first, first.indices.front());
  const bool as_json = arguments.has("json");
  if (!as_json) write_file("-", row_header());

  const int side_by_side = std::clamp<std::size_t>(positions.size(), 1, options.threads);
  options.threads /= side_by_side;
  const std::optional<double> seconds = read_time_limit(arguments);
  RowPrinter printer(positions.size());
  first_success(positions.size(), side_by_side, [&](const Task& task) {
    const Control control({.seconds = seconds});
    const LoadedQuery loaded = queries.at(positions[task.index]);
    const Answer answer = solve(loaded.query, options);
    write_witness_files(loaded.query, answer,
                        numbered_witness_paths(arguments, loaded, loaded.indices.front()));
    const Scope scope(loaded);
    printer.add(task.index, report_row(loaded, scope, answer, as_json), answer,
                !scope.misclassified);
    return false;
  });
  printer.finish();
  fmt::print(stderr, "{}",
             printer.summary().text(first, positions.size(), queries.has_given_labels()));
}

}  // namespace bnn
