#include <algorithm>

#include "formats/report/html.hpp"
#include "formats/stream/input.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"
#include "tools/bnnbench/commands.hpp"
#include "tools/bnnbench/scores.hpp"

namespace bnn {

namespace fs = std::filesystem;

namespace {

constexpr std::uint64_t kMostFigureBytes = 1 << 26;
constexpr std::size_t kMostPrintedInstances = 50;

TextTable cells_of(const ScoreTable& table) {
  TextTable cells(table.rows.size() + 1);
  for (const std::string& column : table.columns) {
    cells.front().emplace_back(trim(column));
    for (std::size_t i = 0; i < table.rows.size(); ++i)
      cells[i + 1].push_back(cell(table.rows[i], column));
  }
  return cells;
}

// The same content as text and as the body of a page.
struct Report {
  void say(const std::string& sentence, bool warns = false) {
    text += sentence + "\n";
    body += warns ? html_warning(sentence) : "<p>" + html_text(sentence) + "</p>\n";
  }
  void show(const ScoreTable& table, const std::string& chart = "", bool prints = true) {
    if (table.rows.empty()) return;
    const TextTable cells = cells_of(table);
    if (prints)
      text += fmt::format("\n{}. {}\n{}", table.title, table.caption, aligned_text(cells));
    body += html_section(table.title, table.caption, chart + html_table(cells));
  }

  std::string text, body;
};

// Empty unless both solvers, by default the two best, are in the ranking of these runs.
std::string scatter_section(const Rows& runs, const ScoreTable& ranking,
                            std::vector<std::string> pair) {
  std::vector<std::string> ranked = distinct_cells(ranking.rows, "solver");
  std::erase(ranked, kVirtualBest);
  if (pair.empty()) pair = ranked;
  if (pair.size() < 2) return "";
  const std::vector<Curve> points = scatter_points(runs, pair[0], pair[1]);
  if (points.empty()) return "";
  return html_section(fmt::format("{} against {}", pair[0], pair[1]),
                      "Each point is an instance; an unsolved run stands at the limit. Above the "
                      "diagonal, the first solver is faster.",
                      html_scatter(points, {pair[0] + ", seconds", pair[1] + ", seconds"}));
}

// Returns the rows of all rankings.
Rows show_rankings(const Rows& runs, const std::vector<std::string>& compared, Report& report) {
  Rows rows;
  bool has_scatter = false;
  for (const Rows& equals : groups_by_limits(runs)) {
    const Rows with_best = with_virtual_best(equals);
    const ScoreTable ranking = solver_scores(with_best);
    report.show(ranking,
                html_chart(cactus_curves(with_best), {"seconds", "instances solved", true}));
    const std::string scatter = scatter_section(equals, ranking, compared);
    report.body += scatter;
    has_scatter = has_scatter || !scatter.empty();
    rows.insert(rows.end(), ranking.rows.begin(), ranking.rows.end());
  }
  if (!compared.empty() && (compared.size() != 2 || !has_scatter)) {
    fail("--compare: give it twice, for two solvers that ran with equal limits; the solvers are {}",
         join(distinct_cells(runs, "entrant"), ", "));
  }
  return rows;
}

std::string figure_caption(const Row& row) {
  std::vector<std::string> parts = {cell(row, "model"), cell(row, "image")};
  for (const char* column : {"index", "norm", "epsilon"}) {
    if (!cell(row, column).empty())
      parts.push_back(fmt::format("{} {}", column, cell(row, column)));
  }
  parts.push_back(cell(row, "dials"));
  std::erase(parts, "");
  return join(parts, ", ");
}

// Spread evenly over the family.
std::string witness_section(const Family& family, const Rows& manifest) {
  std::vector<const Row*> pictured;
  for (const Row& row : manifest) {
    if (!pictured.empty() && cell(*pictured.back(), "query") == cell(row, "query")) continue;
    if (fs::exists(family.figure_path(cell(row, "query")))) pictured.push_back(&row);
  }
  const std::size_t shown = std::min(pictured.size(), kMostFigures);
  if (shown == 0) return "";
  std::string figures;
  for (std::size_t i = 0; i < shown; ++i) {
    const Row& row = *pictured[i * pictured.size() / shown];
    figures += html_figure(read_file(family.figure_path(cell(row, "query")), kMostFigureBytes),
                           figure_caption(row));
  }
  return html_witnesses(figures, shown, pictured.size());
}

std::vector<std::string> report_warnings(const Family& family, const Rows& manifest,
                                         const Rows& runs) {
  std::vector<std::string> warnings;
  for (const std::string& gap : {family.instances().gap(), family.runs().gap()}) {
    if (!gap.empty()) warnings.push_back("Incomplete: " + gap + ".");
  }
  for (const std::string& solver : distinct_cells(runs, "solver")) {
    const Rows own = rows_with(runs, "solver", solver);
    const std::size_t all = rows_with(manifest, "format", cell(own[0], "format")).size();
    if (own.size() >= all) continue;
    warnings.push_back(
        fmt::format("{} has run on only {} of {} instances.", solver, own.size(), all));
  }
  if (groups_by_limits(runs).size() > 1)
    warnings.emplace_back("The runs have different limits, and are ranked apart.");
  if (distinct_cells(runs, "machine").size() > 1)
    warnings.emplace_back("The runs are from different machines.");
  const Rows wrong = rows_with(runs, "status", "wrong");
  for (const std::string& solver : distinct_cells(wrong, "solver")) {
    const Rows own = rows_with(wrong, "solver", solver);
    warnings.push_back(fmt::format("{} gave {} wrong answers, first on {}: {}", solver, own.size(),
                                   cell(own[0], "file"), cell(own[0], "note")));
  }
  return warnings;
}

}  // namespace

std::string write_report(const Family& family, const fs::path& folder,
                         const std::vector<std::string>& compared) {
  const Rows manifest = family.manifest(), runs = joined_runs(manifest, judged_results(family));
  Rows instances = family.left_out();
  Report report;
  report.say(
      fmt::format("{} instances, and {} left out. {}", manifest.size(), instances.size(),
                  runs.empty() ? "No solver has run yet." : fmt::format("{} runs.", runs.size())));
  instances.insert(instances.end(), manifest.begin(), manifest.end());
  for (const std::string& line : competition_rule(manifest, runs)) report.say(line);
  for (const std::string& warning : report_warnings(family, manifest, runs))
    report.say(warning, true);

  const Rows rankings = show_rankings(runs, compared, report);
  const ScoreTable by_radius = radius_scores(runs), certified = certified_scores(instances, runs);
  const ScoreTable by_instance = instance_scores(manifest, runs);
  report.show(paper_table(by_radius));
  report.show(certified,
              html_chart(certified_curves(certified), {"radius ε", "certified, %", false, 100}));
  report.show(by_instance, "", manifest.size() <= kMostPrintedInstances);
  report.show(solver_setups(runs));
  report.body += witness_section(family, manifest);

  make_folder(folder);
  write_file(folder / "report.txt", report.text);
  write_file(
      folder / "report-solvers.csv",
      table_text({"solver", "runs", "solved", "sat", "unsat", "timeout", "unknown", "error",
                  "wrong", "par2", "unchecked", "score", "time_limit", "clock", "memory_limit"},
                 rankings));
  write_file(folder / "report-instances.csv", table_text(by_instance.columns, by_instance.rows));
  write_file(folder / "report-radii.csv", table_text(by_radius.columns, by_radius.rows));
  write_file(folder / "report-certified.csv", table_text(certified.columns, certified.rows));
  const std::string title =
      "Benchmark report: " + fs::canonical(family.folder()).filename().string();
  write_file(folder / "report.html", html_page(title, report.body));
  return report.text;
}

Command report_command() {
  return {
      "report",
      "DIR [-o DIR]",
      "Rank the solvers and list each run, as text, as CSV and as "
      "one HTML page with plots and witnesses.",
      1,
      1,
      {{"Report",
        {{"output,o", "DIR", "where report.html and the others go (default: the family's folder)"},
         {"compare", "NAME", "given twice: the solvers of the scatter plot (default: the two best)",
          true}}}},
      [](const Arguments& arguments) {
        const Family family(arguments.positional.front());
        write_file("-", write_report(family, arguments.text("output").value_or(family.folder()),
                                     arguments.all("compare")));
        return ExitCode::Success;
      }};
}

}  // namespace bnn
