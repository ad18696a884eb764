#include "tools/bnnsolve/data_set_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "formats/report/report.hpp"
#include "formats/report/scope.hpp"

namespace bnn {
namespace {

std::string statistics_text(std::vector<std::int64_t> costs) {
  std::sort(costs.begin(), costs.end());
  const double mean =
      std::accumulate(costs.begin(), costs.end(), 0.0) / static_cast<double>(costs.size());
  return fmt::format("least {}, median {}, mean {:.4g}, most {} ({} images)", costs.front(),
                     costs[(costs.size() - 1) / 2], mean, costs.back(), costs.size());
}

}  // namespace

void DataSetSummary::add(const Answer& answer, bool correct) {
  ++images_;
  ++verdicts_[answer.verdict];
  if (answer.evidence != Evidence::None) weakest_ = std::min(weakest_, answer.evidence);
  if (!correct) return;
  ++correct_;
  certified_ += answer.verdict == Verdict::Unsat ? 1 : 0;
  if (answer.lower_bound) lower_bounds_.push_back(*answer.lower_bound);
  if (answer.witness && answer.replay.cost) costs_.push_back(*answer.replay.cost);
}

std::string DataSetSummary::radius_text(Norm norm) const {
  std::string text = fmt::format(
      "{:<20}of the nearest witness, in norm {}{}, over the correctly classified images\n",
      "radius:", name_of(norm), norm == Norm::Two ? " squared" : "");
  if (!lower_bounds_.empty())
    text += fmt::format("{:<20}{}\n", "  at least:", statistics_text(lower_bounds_));
  if (!costs_.empty()) text += fmt::format("{:<20}{}\n", "  at most:", statistics_text(costs_));
  return text;
}

std::string DataSetSummary::text(const LoadedQuery& first, std::size_t planned,
                                 bool has_given_labels) const {
  const Query& query = first.query;
  Scope scope(first);
  scope.image = first.image_name;
  scope.image_class.clear();
  std::string text = scope.text(20);
  text += fmt::format("{:<20}{}\n", "evidence:", name_of(weakest_));
  text += fmt::format("{:<20}{}\n", "images:", images_);
  if (images_ < planned) text += fmt::format("{:<20}{}\n", "not started:", planned - images_);
  const auto add_share = [&](std::string_view title, std::size_t part, std::string_view remark) {
    const double percent = 100.0 * part / std::max<std::size_t>(images_, 1);
    text += fmt::format("{:<20}{:.2f}% ({}){}{}\n", title, percent, part,
                        remark.empty() ? "" : ", ", remark);
  };
  const auto with = [&](Verdict verdict) {
    return verdicts_.contains(verdict) ? verdicts_.at(verdict) : 0;
  };
  const bool is_robustness = query.property == Property::Robustness;
  if (is_robustness)
    add_share("clean accuracy:", correct_,
              has_given_labels ? "" : "against the network's own classes; see --labels");
  const std::string restricted = scope.restriction.empty() ? "" : "where " + scope.restriction;
  if (query.budget || !query.minimize) {
    add_share(is_robustness ? "certified accuracy:" : "without a witness:",
              is_robustness ? certified_ : with(Verdict::Unsat), restricted);
  }
  add_share("with a witness:", with(Verdict::Sat) + with(Verdict::Optimum), "");
  if (query.minimize) add_share("exact radius:", with(Verdict::Optimum), restricted);
  add_share("undecided:", with(Verdict::Unknown), "");
  return query.minimize ? text + radius_text(query.norm) : text;
}

}  // namespace bnn
