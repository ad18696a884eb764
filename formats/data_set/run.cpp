// A witness holds at every radius that contains it, and a refutation at every smaller one. So each
// image's radii are bisected, and most of its rows follow from a few answers.
#include "formats/data_set/run.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>

#include "formats/report/html.hpp"
#include "formats/report/report.hpp"
#include "lib/base/control.hpp"
#include "lib/base/error.hpp"
#include "lib/base/parallel.hpp"

namespace bnn {
namespace {

std::size_t radius_count(const QuerySet& queries) {
  return std::max<std::size_t>(queries.radii().size(), 1);
}

bool is_worth_another_try(const ResultRow& row, std::optional<double> seconds) {
  const auto says = [&](Reason::Kind kind) {
    return row.note.find(reason_text({kind})) != std::string::npos;
  };
  return says(Reason::Kind::Interrupted) ||
         (says(Reason::Kind::TimeLimit) && (!seconds || *seconds > row.seconds));
}

}  // namespace

DataSetRun::DataSetRun(const QuerySet& queries, std::vector<std::size_t> positions,
                       DataSetOptions options)
    : queries_(queries),
      positions_(std::move(positions)),
      options_(std::move(options)),
      side_by_side_(std::clamp<std::size_t>(positions_.size(), 1, options_.solving.threads)),
      sample_(queries.at(0, radius_count(queries) - 1)),
      images_(positions_.size(), ImageRows(radius_count(queries))) {
  if (!queries.is_by_image()) fail("a data set run needs a query about each --image on its own");
  options_.solving.threads /= side_by_side_;
}

void DataSetRun::resume(const std::vector<ResultRow>& earlier, const std::string& name) {
  std::map<std::int64_t, std::size_t> image_at;
  for (std::size_t image = 0; image < positions_.size(); ++image)
    image_at[queries_.index_at(positions_[image])] = image;
  std::map<std::size_t, std::vector<std::string>> hashes;
  for (const ResultRow& row : earlier) {
    const auto found = image_at.find(row.index);
    if (found == image_at.end()) {
      fail(
          "{}, line {}: this run leaves out image {}; give the same --index and --shard, or "
          "another file",
          name, row.line, row.index);
    }
    const std::size_t image = found->second;
    std::vector<std::string>& own = hashes[image];
    while (own.size() < images_[image].size())
      own.push_back(row_query(queries_.at(positions_[image], own.size())));
    if (std::ranges::count(own, row.query) == 0) {
      fail(
          "{}, line {}: this row answers another query; give the same model, data and options, or "
          "another file",
          name, row.line);
    }
    const int classes = sample_.query.model->class_count();
    if (!Interval{0, classes - 1}.contains(row.label.value_or(row.prediction)))
      fail("{}, line {}: this row is damaged; delete the line", name, row.line);
    for (std::size_t radius = 0; radius < own.size(); ++radius) {
      if (own[radius] == row.query && !is_worth_another_try(row, options_.seconds))
        images_[image][radius] = row;
    }
  }
}

DataSetRun::Timed DataSetRun::solve_one(std::size_t image, std::size_t radius) const {
  const auto start = Control::Clock::now();
  const Control control(
      {.seconds = options_.seconds, .start = start, .on_progress = [](double) {}});
  Solved solved{queries_.at(positions_[image], radius)};
  solved.answer = solve(solved.loaded.query, options_.solving);
  return {std::move(solved), std::chrono::duration<double>(Control::Clock::now() - start).count()};
}

void DataSetRun::settle(std::size_t image, std::span<const std::size_t> radii,
                        Answers& answers) const {
  if (radii.empty() || stopped()) return;
  const std::size_t middle = (radii.size() - 1) / 2;
  const auto& [loaded, answer] =
      answers[radii[middle]].emplace(solve_one(image, radii[middle])).solved;
  const bool only_decides = !loaded.query.minimize && loaded.query.count == Count::No;
  std::vector<std::size_t> below, above;
  for (std::size_t i = 0; i < radii.size(); ++i) {
    if (i == middle) continue;
    if (only_decides && (answer.witness || (answer.verdict == Verdict::Unsat && i < middle))) {
      Solved implied{queries_.at(positions_[image], radii[i]), answer};
      if (!answer.witness || lies_in_region(implied.loaded.query, *answer.witness)) {
        implied.answer.source += fmt::format(" at epsilon {:g}", queries_.radii()[radii[middle]]);
        answers[radii[i]] = Timed{std::move(implied)};
        continue;
      }
    }
    (i < middle ? below : above).push_back(radii[i]);
  }
  settle(image, below, answers);
  settle(image, above, answers);
}

void DataSetRun::solve_all() {
  std::mutex mutex;
  std::size_t done = 0;
  first_success(positions_.size(), side_by_side_, [&](const Task& task) {
    ImageRows& rows = images_[task.index];
    std::vector<std::size_t> open;
    for (std::size_t radius = 0; radius < rows.size(); ++radius) {
      if (!rows[radius]) open.push_back(radius);
    }
    Answers answers(rows.size());
    settle(task.index, open, answers);

    std::vector<Solved> solved;
    std::vector<ResultRow> fresh;
    std::optional<std::size_t> pictured;
    for (const std::size_t radius : open) {
      std::optional<Timed>& timed = answers[radius];
      if (!timed) continue;
      if (options_.certify) options_.certify(timed->solved.loaded, timed->solved.answer);
      const Control control({.seconds = options_.seconds});  // for settling the image's class
      fresh.push_back(rows[radius].emplace(
          make_row(timed->solved.loaded, timed->solved.answer, timed->seconds, options_.style)));
      if (!pictured && timed->solved.answer.witness && fresh.back().is_correct())
        pictured = solved.size();
      solved.push_back(std::move(timed->solved));
    }
    if (options_.on_answers) options_.on_answers(task.index, solved);

    const std::lock_guard lock(mutex);
    if (pictured) witnesses_.emplace(task.index, std::move(solved[*pictured]));
    if (witnesses_.size() > kMostFigures) witnesses_.erase(std::prev(witnesses_.end()));
    if (options_.on_rows) options_.on_rows(task.index, fresh);
    report_progress(static_cast<double>(++done) / static_cast<double>(positions_.size()));
    return false;
  });
}

std::string DataSetRun::rows_text() const {
  std::string text = row_header(options_.style);
  for (const ImageRows& rows : images_) {
    for (const std::optional<ResultRow>& row : rows) text += row ? row->text : "";
  }
  return text;
}

std::optional<Solved> DataSetRun::witness_of(std::size_t image) const {
  if (witnesses_.contains(image)) return witnesses_.at(image);
  const ImageRows& rows = images_[image];
  const auto first =
      std::ranges::find_if(rows, [](const auto& row) { return row && row->has_witness(); });
  if (first == rows.end() || stopped()) return std::nullopt;
  Solved solved = solve_one(image, first - rows.begin()).solved;
  return solved.answer.witness ? std::optional(std::move(solved)) : std::nullopt;
}

}  // namespace bnn
