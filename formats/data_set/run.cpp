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

// The middle first, then those below it and those above it in the same way.
void add_bisecting(std::span<const std::size_t> radii, std::vector<std::size_t>& order) {
  if (radii.empty()) return;
  const std::size_t middle = (radii.size() - 1) / 2;
  order.push_back(radii[middle]);
  add_bisecting(radii.first(middle), order);
  add_bisecting(radii.subspan(middle + 1), order);
}

std::size_t first_with_witness(const ImageRows& rows) {
  return std::ranges::find_if(rows, [](const auto& row) { return row && row->has_witness(); }) -
         rows.begin();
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
  for (std::size_t image = 0; image < positions_.size(); ++image) image_at[index_of(image)] = image;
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
    if (own.empty()) {
      const LoadedQuery loaded = queries_.at(positions_[image]);
      while (own.size() < images_[image].size())
        own.push_back(row_query(queries_.at_radius(loaded, own.size())));
    }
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

DataSetRun::Timed DataSetRun::solve_one(LoadedQuery loaded) const {
  const Control::Options limit{.seconds = options_.seconds, .on_progress = [](double) {}};
  const Control control(limit);
  Answer answer = solve(loaded.query, options_.solving);
  return {{std::move(loaded), std::move(answer)},
          std::chrono::duration<double>(Control::Clock::now() - limit.start).count()};
}

// Also to radii that were tried before and left open.
void DataSetRun::pass_on(std::size_t from, std::span<const std::size_t> radii,
                         Answers& answers) const {
  const auto& [loaded, answer] = answers[from].value().solved;
  if (loaded.query.minimize || loaded.query.count != Count::No) return;
  for (const std::size_t radius : radii) {
    std::optional<Timed>& known = answers[radius];
    if (known && known->solved.answer.verdict != Verdict::Unknown) continue;
    if (!answer.witness && (answer.verdict != Verdict::Unsat || radius > from)) continue;
    Solved implied{queries_.at_radius(loaded, radius), answer};
    if (answer.witness && !lies_in_region(implied.loaded.query, *answer.witness)) continue;
    implied.answer.source += fmt::format(" at epsilon {:g}", queries_.radii()[from]);
    known = Timed{std::move(implied), known ? known->seconds : 0};
  }
}

DataSetRun::Answers DataSetRun::settle(std::size_t image) const {
  Answers answers(images_[image].size());
  std::vector<std::size_t> open, order;
  for (std::size_t radius = 0; radius < answers.size(); ++radius) {
    if (!images_[image][radius]) open.push_back(radius);
  }
  if (open.empty()) return answers;
  add_bisecting(open, order);
  // Outside the time limit, which must not change what is asked.
  const LoadedQuery loaded = queries_.at(positions_[image]);
  for (const std::size_t radius : order) {
    if (answers[radius] || stopped()) continue;
    answers[radius] = solve_one(queries_.at_radius(loaded, radius));
    pass_on(radius, open, answers);
  }
  return answers;
}

void DataSetRun::solve_all() {
  std::mutex mutex;
  std::size_t done = 0;
  first_success(positions_.size(), side_by_side_, [&](const Task& task) {
    ImageRows& rows = images_[task.index];
    Answers answers = settle(task.index);
    std::vector<Solved> solved;
    std::vector<ResultRow> fresh;
    std::optional<std::size_t> nearest;
    for (std::size_t radius = 0; radius < rows.size(); ++radius) {
      std::optional<Timed>& timed = answers[radius];
      if (!timed) continue;
      auto& [loaded, answer] = timed->solved;
      if (options_.certify) options_.certify(loaded, answer);
      fresh.push_back(
          rows[radius].emplace(make_row(loaded, answer, timed->seconds, options_.style)));
      if (!nearest && answer.witness && first_with_witness(rows) == radius) nearest = solved.size();
      solved.push_back(std::move(timed->solved));
    }
    if (nearest && options_.on_witness) options_.on_witness(solved[*nearest]);

    const std::lock_guard lock(mutex);
    if (nearest && fresh[*nearest].is_correct()) witnesses_.emplace(task.index, solved[*nearest]);
    if (witnesses_.size() > kMostFigures) witnesses_.erase(std::prev(witnesses_.end()));
    if (options_.on_rows) options_.on_rows(task.index, std::move(solved), fresh);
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
  const std::size_t radius = first_with_witness(images_[image]);
  if (radius == images_[image].size() || stopped()) return std::nullopt;
  Solved solved = solve_one(queries_.at(positions_[image], radius)).solved;
  return solved.answer.witness ? std::optional(std::move(solved)) : std::nullopt;
}

}  // namespace bnn
