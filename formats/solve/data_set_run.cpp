#include "formats/solve/data_set_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "formats/cli/shard.hpp"
#include "formats/io/csv.hpp"
#include "formats/io/output.hpp"
#include "formats/io/progress.hpp"
#include "formats/report/report.hpp"
#include "formats/solve/numbered_witnesses.hpp"
#include "lib/search/parallel.hpp"

namespace bnn {
namespace {

constexpr std::int64_t kRowVersion = 1;

struct ImageRow {
  std::string text;
  Verdict verdict = Verdict::Unknown;
  bool correct = false;  // the network gives the image its label
};

std::string number_or_blank(std::optional<std::int64_t> number) {
  return number ? std::to_string(*number) : "";
}

std::string row_header() {
  return csv_line({"index", "label", "prediction", "verdict", "checked", "cost", "lower_bound",
                   "count", "exact", "region_size", "source", "note", "version"});
}

ImageRow row_of(const LoadedQuery& loaded, const Answer& answer, bool as_json) {
  const Query& query = loaded.query;
  const std::int64_t index = loaded.indices.front();
  const std::int64_t prediction = predicted_class(*query.model, query.images.front()).value;
  std::optional<std::int64_t> label;
  if (!query.labels.empty()) label = query.labels.front().value;
  ImageRow row{"", answer.verdict, label == prediction};
  if (as_json) {
    ReportFields fields{{"version", kRowVersion}, {"index", index}, {"prediction", prediction}};
    if (label) fields.emplace_back("label", *label);
    row.text = report_json(query, answer, fields);
    return row;
  }
  const Answer::Tally tally = answer.tally.value_or(Answer::Tally{});
  row.text = csv_line({std::to_string(index), number_or_blank(label), std::to_string(prediction),
                       std::string(name_of(answer.verdict)), fmt::format("{}", answer.checked),
                       number_or_blank(answer.replay.cost), number_or_blank(answer.lower_bound),
                       tally.count, answer.tally ? fmt::format("{}", tally.exact) : "",
                       tally.region_size, answer.source, answer.note, std::to_string(kRowVersion)});
  return row;
}

// Rows arrive in any order and leave in the order of their positions.
class RowPrinter {
 public:
  explicit RowPrinter(std::size_t count) : count_(count), progress_("solving") {}

  void add(std::size_t position, ImageRow row) {
    const std::lock_guard lock(mutex_);
    ++finished_;
    ++verdicts_[row.verdict];
    correct_ += row.correct ? 1 : 0;
    certified_ += row.correct && row.verdict == Verdict::Unsat ? 1 : 0;
    waiting_.emplace(position, std::move(row.text));
    while (waiting_.contains(printed_)) print_first();
    progress_.show(static_cast<double>(finished_) / static_cast<double>(count_));
  }

  // After an interrupt, some rows may still wait for one that never started.
  void finish() {
    while (!waiting_.empty()) print_first();
    progress_.clear();
  }

  std::string summary(const Query& query, bool has_given_labels) {
    std::string text = fmt::format("images:             {}\n", finished_);
    if (finished_ < count_) text += fmt::format("not started:        {}\n", count_ - finished_);
    const auto add_share = [&](std::string_view title, std::size_t part, std::string_view remark) {
      const double percent = 100.0 * part / std::max<std::size_t>(finished_, 1);
      text += fmt::format("{:<20}{:.2f}% ({}){}\n", title, percent, part, remark);
    };
    if (query.property == Property::Robustness) {
      add_share("clean accuracy:", correct_,
                has_given_labels ? "" : ", against the network's own classes; see --labels");
      add_share("certified accuracy:", certified_, query.target ? ", against the target only" : "");
    } else {
      add_share("without a witness:", verdicts_[Verdict::Unsat], "");
    }
    add_share("with a witness:", verdicts_[Verdict::Sat] + verdicts_[Verdict::Optimum], "");
    add_share("undecided:", verdicts_[Verdict::Unknown], "");
    return text;
  }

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
  std::map<Verdict, std::size_t> verdicts_;
  std::size_t printed_ = 0, finished_ = 0, correct_ = 0, certified_ = 0;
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
  const search::Stop stop = [&] { return options.interrupt != nullptr && *options.interrupt; };
  RowPrinter printer(positions.size());
  search::first_success(positions.size(), side_by_side, stop, [&](const search::Task& task) {
    const LoadedQuery loaded = queries.at(positions[task.index]);
    const Answer answer = solve(loaded.query, options);
    write_witness_files(loaded.query, answer,
                        numbered_witness_paths(arguments, loaded, loaded.indices.front()));
    printer.add(task.index, row_of(loaded, answer, as_json));
    return false;
  });
  printer.finish();
  fmt::print(stderr, "{}", printer.summary(first.query, queries.has_given_labels()));
}

}  // namespace bnn
