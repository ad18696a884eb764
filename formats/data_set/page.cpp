#include "formats/data_set/page.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "formats/data_set/summary.hpp"
#include "formats/report/html.hpp"
#include "formats/report/witness_files.hpp"
#include "formats/report/witness_table.hpp"
#include "formats/report/wording.hpp"
#include "lib/query/names.hpp"

namespace bnn {
namespace {

constexpr std::size_t kMostBars = 12, kMostClassColumns = 8;

std::string evidence_words(Evidence evidence) {
  if (evidence == Evidence::None) return "none: no row was decided";
  if (evidence == Evidence::Claim) return "claim: an outside solver's word, not checked";
  if (evidence == Evidence::Engine) return "engine: decided by bnnsolve, with no proof checked";
  return evidence == Evidence::Proof ? "proof: each refutation has a checked proof"
                                     : "witness: each was replayed on the network";
}

std::string claim_section(const Summary& summary) {
  const Totals& all = summary.radii.back().all;
  auto parts = summary.scope.parts();
  parts.emplace_back("images", summary.images_text());
  if (summary.left_out > 0)
    parts.emplace_back("left out", fmt::format("{}, whose label is the target", summary.left_out));
  if (!summary.sample.query.labels.empty())
    parts.emplace_back("clean accuracy", all.share_text(all.correct));
  parts.emplace_back("evidence", evidence_words(summary.weakest));
  parts.emplace_back("time", fmt::format("{:.1f} s over all rows", summary.seconds));
  std::string list;
  for (const auto& [title, text] : parts)
    list += fmt::format("<dt>{}</dt><dd>{}</dd>\n", title, html_text(text));
  std::string html = html_section("Claim", summary.claim(), "<dl>\n" + list + "</dl>\n");
  if (summary.not_started > 0)
    html +=
        html_warning(fmt::format("The run was stopped: {} images were not started, and count as "
                                 "undecided and as not correct.",
                                 summary.not_started));
  if (!summary.sample.query.labels.empty() && !summary.has_given_labels)
    html += html_warning("No labels were given, so each image's label is the network's own class.");
  return html;
}

double radius_of_cost(const Query& query, std::int64_t cost) {
  return query.norm == Norm::Two ? std::sqrt(cost) : static_cast<double>(cost);
}

// The share is certified up to one step short of each lower bound, and refuted from each cost on.
std::vector<Curve> curves_of_bounds(const Summary& summary) {
  const Totals& all = summary.radii.back().all;
  std::set<std::int64_t> budgets = {0, summary.sample.query.budget.value_or(0)};
  for (const auto* costs : {&summary.lower_bounds, &summary.costs}) {
    for (const std::int64_t cost : *costs)
      budgets.insert({std::max<std::int64_t>(cost - 1, 0), cost});
  }
  std::vector<Curve> curves = {{"certified"}, {"not refuted", {}, true}};
  for (const std::int64_t budget : budgets) {
    const auto within = [&](const auto& costs) {
      return std::ranges::upper_bound(costs, budget) - costs.begin();
    };
    const double radius = radius_of_cost(summary.sample.query, budget);
    curves[0].points.emplace_back(radius,
                                  100 * all.share(all.certified + summary.lower_bounds.size() -
                                                  within(summary.lower_bounds)));
    curves[1].points.emplace_back(radius, 100 * all.share(all.correct - within(summary.costs)));
  }
  return curves;
}

std::vector<Curve> curves_of_radii(const Summary& summary) {
  std::vector<Curve> curves = {{"certified"}, {"certified or undecided", {}, true}};
  for (const RadiusTotals& radius : summary.radii) {
    const Totals& all = radius.all;
    curves[0].points.emplace_back(radius.epsilon.value_or(0), 100 * all.share(all.certified));
    curves[1].points.emplace_back(radius.epsilon.value_or(0),
                                  100 * all.share(all.certified + all.undecided));
  }
  return curves;
}

std::string radius_section(const Summary& summary) {
  const Query& query = summary.sample.query;
  std::string content;
  if (query.minimize || summary.radii.size() > 1) {
    std::vector<Curve> curves =
        query.minimize ? curves_of_bounds(summary) : curves_of_radii(summary);
    if (curves[0].points == curves[1].points) curves.pop_back();
    content = html_chart(curves, {fmt::format("radius ε, in norm {}", name_of(query.norm)),
                                  summary.certified_title() + ", %", false, 100});
  }
  if (certifies(query)) content += html_table(summary.by_radius());
  return html_section("Certified, by radius", "Shares of all images.", content);
}

std::string class_section(const Summary& summary) {
  const Query& query = summary.sample.query;
  const std::size_t count = summary.radii.size(),
                    shown = certifies(query) ? std::min(count, kMostClassColumns) : 0;
  TextTable table = {{"class", "images", "correct"}};
  for (const auto& [label, totals] : summary.radii.front().by_class)
    table.push_back({class_text(query, {label}), std::to_string(totals.images),
                     totals.share_text(totals.correct)});
  for (std::size_t column = 0; column < shown; ++column) {
    const RadiusTotals& radius =
        summary.radii[column * (count - 1) / std::max<std::size_t>(shown - 1, 1)];
    auto row = table.begin();
    row->push_back(radius.epsilon ? fmt::format("ε = {:g}", *radius.epsilon) : "certified");
    for (const auto& [label, totals] : radius.by_class)
      (++row)->push_back(fmt::format("{:.1f}%", 100 * totals.share(totals.certified)));
  }
  for (auto& row : table) {
    if (query.labels.empty()) row.erase(row.begin() + 2);
  }
  if (query.is_about_outputs()) return "";
  return html_section("Certified, by class",
                      query.labels.empty()
                          ? "Shares of the images that the network gives each class."
                          : "Shares of the images with each label.",
                      html_table(table));
}

std::vector<Bar> bars_of_bounds(const std::vector<std::int64_t>& bounds) {
  const std::int64_t width = (bounds.back() - bounds.front()) / std::int64_t{kMostBars} + 1;
  std::vector<Bar> bars;
  for (std::int64_t low = bounds.front(); low <= bounds.back(); low += width)
    bars.push_back({width == 1 ? std::to_string(low) : fmt::format("{}–{}", low, low + width - 1)});
  for (const std::int64_t bound : bounds) ++bars[(bound - bounds.front()) / width].height;
  return bars;
}

std::vector<Bar> bars_of_radii(const Summary& summary) {
  const std::size_t count = summary.radii.size(), width = (count - 1) / kMostBars + 1;
  std::vector<Bar> bars = {{"none", static_cast<double>(summary.radii.front().all.correct)}};
  for (std::size_t index = 0; index < count; ++index) {
    const RadiusTotals& radius = summary.radii[index];
    if (index % width == 0)
      bars.push_back({fmt::format("{:g}{}", radius.epsilon.value_or(0), width > 1 ? "+" : "")});
    bars.back().height += static_cast<double>(radius.last_certified);
    bars.front().height -= static_cast<double>(radius.last_certified);
  }
  return bars;
}

std::string distribution_section(const Summary& summary) {
  const char* images =
      summary.sample.query.labels.empty() ? "Images" : "Correctly classified images";
  if (!summary.lower_bounds.empty()) {
    return html_section(
        "Distribution of radii",
        fmt::format("{}{}, by the least cost that a witness can have.", images,
                    summary.radii.back().all.certified > 0 ? " that are not certified" : ""),
        html_bars(
            bars_of_bounds(summary.lower_bounds),
            {summary.sample.query.norm == Norm::Two ? "squared distance" : "distance", "images"}));
  }
  if (summary.radii.size() == 1) return "";
  return html_section("Distribution of radii",
                      fmt::format("{}, by the largest radius at which they are certified.", images),
                      html_bars(bars_of_radii(summary), {"radius ε", "images"}));
}

std::string witness_caption(const Solved& solved) {
  const Query& query = solved.loaded.query;
  const Scope scope(solved.loaded);
  const std::vector<ClassIndex>& classes = solved.answer.replay.classes;
  std::string caption = scope.image;
  if (scope.epsilon) caption += fmt::format(", ε = {:g}", *scope.epsilon);
  if (query.is_about_outputs()) return caption + ": output " + outputs_text(solved.answer.replay);
  if (classes.front() == classes.back()) return caption;
  return fmt::format("{}: class {} → {}", caption, class_text(query, classes.front()),
                     class_text(query, classes.back()));
}

// A table's witness stays text, since the figures' font has only ASCII. It lists what changes.
std::string witness_html(const Solved& solved) {
  const Query& query = solved.loaded.query;
  std::string caption = witness_caption(solved);
  if (query.feature_names.empty()) return html_figure(figure_png(query, solved.answer), caption);
  const Witness& witness = solved.answer.witness.value();
  for (const std::string& flip : flip_texts(query, witness)) caption += "; flipped: " + flip;
  TextTable table = feature_table(query, witness, solved.answer.replay);
  std::erase_if(table, [](const std::vector<std::string>& row) { return row.back().empty(); });
  return fmt::format("<figure><figcaption>{}</figcaption>\n{}</figure>\n", html_text(caption),
                     html_table(table));
}

// A misclassified image is its own witness, which shows nothing.
std::string witness_section(const DataSetRun& run) {
  std::string figures;
  std::size_t count = 0, shown = 0;
  const auto is_shown = [](const std::optional<ResultRow>& row) {
    return row && row->has_witness() && row->is_correct();
  };
  for (std::size_t image = 0; image < run.images().size() && run.sample().query.count == Count::No;
       ++image) {
    if (std::ranges::none_of(run.images()[image], is_shown) || ++count > kMostFigures) continue;
    const std::optional<Solved> solved = run.witness_of(image);
    if (!solved) continue;
    figures += witness_html(*solved);
    ++shown;
  }
  return shown == 0 ? "" : html_witnesses(figures, shown, count);
}

}  // namespace

std::string report_page(const DataSetRun& run) {
  const Summary summary(run);
  return html_page(fmt::format("{} on {}", summary.sample.model.file.path.filename().string(),
                               summary.scope.image),
                   claim_section(summary) + radius_section(summary) + class_section(summary) +
                       distribution_section(summary) + witness_section(run));
}

}  // namespace bnn
