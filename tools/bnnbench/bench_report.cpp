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

TextTable cells_of(const ScoreTable& table) {
  TextTable cells(table.rows.size() + 1);
  for (const std::string& column : table.columns) {
    cells.front().emplace_back(trim(column));
    for (std::size_t i = 0; i < table.rows.size(); ++i)
      cells[i + 1].push_back(cell(table.rows[i], column));
  }
  return cells;
}

std::string aligned_table(const ScoreTable& table) {
  if (table.rows.empty()) return "";
  return fmt::format("\n{}. {}\n{}", table.title, table.caption, aligned_text(cells_of(table)));
}

std::string page_section(const ScoreTable& table, const std::string& chart = "") {
  if (table.rows.empty()) return "";
  return html_section(table.title, table.caption, chart + html_table(cells_of(table)));
}

std::string figure_caption(const Row& row) {
  std::vector<std::string> parts = {cell(row, "model"), cell(row, "image")};
  for (const char* column : {"index", "norm", "epsilon"}) {
    if (!cell(row, column).empty())
      parts.push_back(fmt::format("{} {}", column, cell(row, column)));
  }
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
  const Rows wrong = rows_with(runs, "status", "wrong");
  for (const std::string& solver : distinct_cells(wrong, "solver")) {
    const Rows own = rows_with(wrong, "solver", solver);
    warnings.push_back(fmt::format("{} gave {} wrong answers, first on {}: {}", solver, own.size(),
                                   cell(own[0], "file"), cell(own[0], "note")));
  }
  return warnings;
}

}  // namespace

std::string write_report(const Family& family, const fs::path& folder) {
  const Rows manifest = family.manifest();
  Rows instances = family.left_out();
  std::string summary =
      fmt::format("{} instances, and {} left out.", manifest.size(), instances.size());
  instances.insert(instances.end(), manifest.begin(), manifest.end());
  const Rows runs = joined_runs(manifest, checked_results(family));
  summary += runs.empty() ? " No solver has run yet."
                          : fmt::format(" {} runs, with a limit of {} s of {} time.", runs.size(),
                                        join(distinct_cells(runs, "time_limit"), " or "),
                                        join(distinct_cells(runs, "clock"), " or "));
  const ScoreTable solvers = solver_scores(runs), by_radius = radius_scores(runs);
  const ScoreTable paper = paper_table(by_radius), certified = certified_scores(instances, runs);

  std::string text = summary + "\n", body = "<p>" + html_text(summary) + "</p>\n";
  for (const std::string& warning : report_warnings(family, manifest, runs)) {
    text += warning + "\n";
    body += html_warning(warning);
  }
  text += aligned_table(solvers) + aligned_table(paper) + aligned_table(certified);
  body +=
      page_section(solvers, html_chart(cactus_curves(runs), {"seconds", "instances solved", true}));
  body += page_section(paper);
  body += page_section(
      certified, html_chart(certified_curves(certified), {"radius ε", "certified, %", false, 100}));
  body += witness_section(family, manifest);

  make_folder(folder);
  write_file(folder / "report.txt", text);
  write_file(folder / "report-solvers.csv", table_text(solvers.columns, solvers.rows));
  write_file(folder / "report-radii.csv", table_text(by_radius.columns, by_radius.rows));
  write_file(folder / "report-certified.csv", table_text(certified.columns, certified.rows));
  const std::string title =
      "Benchmark report: " + fs::canonical(family.folder()).filename().string();
  write_file(folder / "report.html", html_page(title, body));
  return text;
}

Command report_command() {
  return {"report",
          "DIR [-o DIR]",
          "Print solved counts, PAR-2 and the paper's table, and write them as text, as CSV and as "
          "one HTML page with plots and witnesses.",
          1,
          1,
          {{"Report",
            {{"output,o", "DIR",
              "where report.html and the others go (default: the family's folder)"}}}},
          [](const Arguments& arguments) {
            const Family family(arguments.positional.front());
            write_file("-",
                       write_report(family, arguments.text("output").value_or(family.folder())));
            return ExitCode::Success;
          }};
}

}  // namespace bnn
