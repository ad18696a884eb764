#include "formats/data_set/summary.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "formats/map/json.hpp"
#include "formats/report/wording.hpp"
#include "formats/stream/text.hpp"
#include "lib/query/names.hpp"

namespace bnn {
namespace {

constexpr int kSummaryVersion = 1;
constexpr int kTitleWidth = 20;

void add_row(const std::optional<ResultRow>& row, bool correct, Totals& totals) {
  const Verdict verdict = row ? row->verdict : Verdict::Unknown;
  ++totals.images;
  totals.correct += correct ? 1 : 0;
  totals.certified += correct && verdict == Verdict::Unsat ? 1 : 0;
  totals.with_witness += row && row->has_witness() ? 1 : 0;
  totals.exact += verdict == Verdict::Optimum ? 1 : 0;
  totals.undecided += verdict == Verdict::Unknown ? 1 : 0;
}

Json statistics_json(const std::vector<std::int64_t>& costs) {
  if (costs.empty()) return {};
  return {{"least", costs.front()},
          {"median", costs[(costs.size() - 1) / 2]},
          {"mean",
           std::accumulate(costs.begin(), costs.end(), 0.0) / static_cast<double>(costs.size())},
          {"most", costs.back()},
          {"images", costs.size()}};
}

std::string titled(std::string_view title, std::string_view text) {
  return fmt::format("{:<{}}{}\n", fmt::format("{}:", title), kTitleWidth, text);
}

std::string statistics_line(std::string_view title, const std::vector<std::int64_t>& costs) {
  if (costs.empty()) return "";
  const Json numbers = statistics_json(costs);
  return titled(title, fmt::format("least {}, median {}, mean {:.4g}, most {} ({} images)",
                                   costs.front(), numbers["median"].dump(),
                                   numbers["mean"].get<double>(), costs.back(), costs.size()));
}

Json totals_json(const Totals& totals, bool certifies, Json json) {
  json.update({{"images", totals.images},
               {"correct", totals.correct},
               {"certified", certifies ? Json(totals.certified) : Json()},
               {"with_witness", totals.with_witness},
               {"undecided", totals.undecided},
               {"certified_accuracy", certifies ? Json(totals.share(totals.certified)) : Json()}});
  return json;
}

}  // namespace

std::string Totals::share_text(std::size_t part) const {
  return fmt::format("{:.2f}% ({})", 100 * share(part), part);
}

Summary::Summary(const DataSetRun& run)
    : sample(run.sample()),
      scope(sample),
      has_given_labels(run.queries().has_given_labels()),
      left_out(run.queries().left_out()) {
  scope.image = run.queries().image_name();
  scope.image_class.clear();
  for (const double radius : run.queries().radii()) radii.push_back({radius});
  if (radii.empty()) radii.emplace_back();
  if (radii.size() > 1) scope.radius = "up to " + scope.radius;
  for (const ImageRows& rows : run.images()) {
    indices.push_back(run.index_of(indices.size()));
    const auto any = std::ranges::find_if(rows, &std::optional<ResultRow>::has_value);
    const ResultRow* known = any == rows.end() ? nullptr : &any->value();
    not_started += known == nullptr ? 1 : 0;
    const bool correct = known != nullptr && known->is_correct();
    RadiusTotals* last_certified = nullptr;
    for (std::size_t radius = 0; radius < rows.size(); ++radius) {
      const std::optional<ResultRow>& row = rows[radius];
      add_row(row, correct, radii[radius].all);
      if (known != nullptr)
        add_row(row, correct, radii[radius].by_class[known->label.value_or(known->prediction)]);
      if (!row) continue;
      seconds += row->seconds;
      if (correct && row->verdict == Verdict::Unsat) last_certified = &radii[radius];
      if (row->evidence != Evidence::None && (weakest == Evidence::None || row->evidence < weakest))
        weakest = row->evidence;
    }
    if (last_certified != nullptr) ++last_certified->last_certified;
    const std::optional<ResultRow>& widest = rows.back();
    if (!correct || !widest || !sample.query.minimize) continue;
    if (widest->lower_bound) lower_bounds.push_back(*widest->lower_bound);
    if (widest->cost) costs.push_back(*widest->cost);
  }
  std::ranges::sort(lower_bounds);
  std::ranges::sort(costs);
}

std::string Summary::certified_title() const {
  return sample.query.labels.empty() ? "without a witness" : "certified accuracy";
}

std::string Summary::claim() const {
  return fmt::format("An image counts as certified if {}{}.{}",
                     sample.query.labels.empty() ? "" : "it gets its label and ",
                     general_claim(sample.query), sign_remark(sample.query));
}

std::string Summary::images_text() const {
  constexpr std::size_t kMostRuns = 10;
  std::vector<std::string> runs;
  for (auto first = indices.begin(); first != indices.end() && runs.size() <= kMostRuns;) {
    auto last = first;
    while (last + 1 != indices.end() && last[1] == *last + 1) ++last;
    runs.push_back(first == last ? std::to_string(*first) : fmt::format("{}-{}", *first, *last));
    first = last + 1;
  }
  if (runs.size() > kMostRuns) runs.back() = "...";
  return runs.empty() ? "0" : fmt::format("{} (index {})", indices.size(), join(runs, ","));
}

TextTable Summary::by_radius() const {
  TextTable table = {{"epsilon", certified_title(), "with a witness", "undecided"}};
  for (const RadiusTotals& radius : radii) {
    const Totals& all = radius.all;
    table.push_back({radius.epsilon ? fmt::format("{:g}", *radius.epsilon) : "as above",
                     all.share_text(all.certified), all.share_text(all.with_witness),
                     all.share_text(all.undecided)});
  }
  return table;
}

std::string Summary::text() const {
  const Query& query = sample.query;
  const Totals& all = radii.back().all;
  std::string text = titled("meaning", claim()) + scope.text(kTitleWidth) +
                     titled("evidence", weakest == Evidence::None ? "none" : name_of(weakest)) +
                     titled("images", images_text());
  if (left_out > 0)
    text += titled("left out", fmt::format("{}, whose label is the target", left_out));
  if (not_started > 0)
    text += titled("not started",
                   fmt::format("{}, which count as undecided and as not correct", not_started));
  const auto add_share = [&](std::string_view title, std::size_t part,
                             const std::string& remark = "") {
    text +=
        titled(title, all.share_text(part) + (remark.empty() ? "" : ", " + on_one_line(remark)));
  };
  if (!query.labels.empty())
    add_share("clean accuracy", all.correct,
              has_given_labels ? "" : "against the network's own classes; see --labels");
  const std::string restricted = scope.restriction.empty()     ? ""
                                 : query.feature_names.empty() ? "where " + scope.restriction
                                                               : "where only those features change";
  if (radii.size() > 1) {
    text += aligned_text(by_radius());
  } else {
    if (certifies(query)) add_share(certified_title(), all.certified, restricted);
    add_share("with a witness", all.with_witness);
    if (query.minimize) add_share("exact radius", all.exact, restricted);
    add_share("undecided", all.undecided);
  }
  if (!query.minimize) return text;
  return text +
         titled("radius",
                fmt::format(
                    "of the nearest witness, in norm {}{}, over the correctly classified images{}",
                    name_of(query.norm), query.norm == Norm::Two ? " squared" : "",
                    all.certified > 0 ? " that are not certified" : "")) +
         statistics_line("  at least", lower_bounds) + statistics_line("  at most", costs);
}

std::string Summary::json() const {
  const Query& query = sample.query;
  const Totals& all = radii.back().all;
  const auto class_json = [&](const std::pair<const int, Totals>& entry) {
    const bool is_named = !query.class_names.empty();
    return totals_json(entry.second, certifies(query),
                       {{"class", entry.first},
                        {"name", is_named ? Json(query.class_names[entry.first]) : Json()}});
  };
  const auto radius_json = [&](const RadiusTotals& radius) {
    Json totals =
        totals_json(radius.all, certifies(query), {{"epsilon", number_json(radius.epsilon)}});
    totals["by_class"] = json_array(radius.by_class, class_json);
    return totals;
  };
  return json_text(
      {{"format", "bnn2cnf-summary"},
       {"version", kSummaryVersion},
       {"claim", claim()},
       {"property", name_of(query.property)},
       {"model_sha256", sample.model.file.sha256},
       {"other_sha256", sample.other ? Json(sample.other->file.sha256) : Json()},
       {"output", unless_empty(sample.model.output)},
       {"image", scope.image},
       {"indices", indices},
       {"scaling", scope.scaling},
       {"norm", name_of(query.norm)},
       {"restriction", unless_empty(scope.restriction)},
       {"knife_edge", name_of(sample.knife_edges)},
       {"evidence", unless_empty(name_of(weakest))},
       {"given_labels", has_given_labels},
       {"images", all.images},
       {"not_started", not_started},
       {"left_out", left_out},
       {"clean_accuracy", query.labels.empty() ? Json() : Json(all.share(all.correct))},
       {"seconds", std::round(seconds * 1e3) / 1e3},
       {"cost_at_least", statistics_json(lower_bounds)},
       {"cost_at_most", statistics_json(costs)},
       {"radii", json_array(radii, radius_json)}},
      2);
}

}  // namespace bnn
