#include "tools/bnnbench/scores.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace bnn {

namespace {

// The rows that agree in these columns, in the order of sort_rows.
std::vector<Rows> groups_of(Rows rows, const std::vector<std::string>& columns) {
  sort_rows(rows, columns);
  std::vector<Rows> groups;
  for (Row& row : rows) {
    const auto agrees = [&](const std::string& column) {
      return cell(row, column) == cell(groups.back().front(), column);
    };
    if (groups.empty() || !std::all_of(columns.begin(), columns.end(), agrees))
      groups.emplace_back();
    groups.back().push_back(std::move(row));
  }
  return groups;
}

Row common_cells(const Rows& group, const std::vector<std::string>& columns) {
  Row row;
  for (const std::string& column : columns) row[column] = cell(group.front(), column);
  return row;
}

double total_of(const Rows& rows, const std::string& column) {
  double total = 0;
  for (const Row& row : rows) total += cell_value(row, column);
  return total;
}

std::string count_with(const Rows& rows, const std::string& column, const std::string& value) {
  return std::to_string(rows_with(rows, column, value).size());
}

std::string mean_text(double total, std::size_t count) {
  return count == 0 ? "" : fmt::format("{:.3f}", total / static_cast<double>(count));
}

}  // namespace

Rows joined_runs(const Rows& manifest, const Rows& results) {
  std::map<std::string, const Row*> instances;
  for (const Row& row : manifest) instances[cell(row, "file")] = &row;
  std::vector<std::string> varying;
  for (const char* column : {"format", "encoding"}) {
    if (distinct_cells(manifest, column).size() > 1) varying.emplace_back(column);
  }
  Rows runs;
  for (const Row& result : results) {
    const auto instance = instances.find(cell(result, "file"));
    if (instance == instances.end()) continue;
    Row& run = runs.emplace_back(result);
    run.insert(instance->second->begin(), instance->second->end());
    run["entrant"] = run["solver"];
    for (const std::string& column : varying) run["entrant"] += " / " + run[column];
  }
  return runs;
}

ScoreTable solver_scores(const Rows& runs) {
  ScoreTable table{
      "Solvers",
      "PAR-2 is the mean time in seconds, with twice the limit for an unsolved run.",
      {"solver", "runs", "solved", "sat", "unsat", "timeout", "unknown", "error", "wrong", "par2"}};
  for (const Rows& group : groups_of(runs, {"entrant"})) {
    const Rows solved = rows_with(group, "status", "solved");
    const double penalty = 2 * (total_of(group, "time_limit") - total_of(solved, "time_limit"));
    Row row = {
        {"solver", cell(group.front(), "entrant")},
        {"runs", std::to_string(group.size())},
        {"sat", std::to_string(solved.size() - rows_with(solved, "verdict", "unsat").size())},
        {"unsat", count_with(solved, "verdict", "unsat")},
        {"par2", mean_text(total_of(solved, "seconds") + penalty, group.size())}};
    for (const char* status : {"solved", "timeout", "unknown", "error", "wrong"}) {
      row[status] = count_with(group, "status", status);
    }
    table.rows.push_back(std::move(row));
  }
  sort_rows(table.rows, {"par2"});
  return table;
}

ScoreTable radius_scores(const Rows& runs) {
  ScoreTable table{
      .columns = {"model", "norm", "epsilon", "solver", "runs", "solved", "mean_seconds", "unsat"}};
  for (const Rows& group : groups_of(runs, {"model", "norm", "epsilon", "entrant"})) {
    const Rows solved = rows_with(group, "status", "solved");
    Row row = common_cells(group, {"model", "norm", "epsilon"});
    row.insert({{"solver", cell(group.front(), "entrant")},
                {"runs", std::to_string(group.size())},
                {"solved", std::to_string(solved.size())},
                {"mean_seconds", mean_text(total_of(solved, "seconds"), solved.size())},
                {"unsat", count_with(solved, "verdict", "unsat")}});
    table.rows.push_back(std::move(row));
  }
  return table;
}

ScoreTable paper_table(const ScoreTable& by_radius) {
  const std::vector<std::string> keys = {"model", "norm", "epsilon"};
  ScoreTable table{"By network and radius", "Solved of run (mean seconds of the solved).", keys};
  // The blank keeps a solver named "model" apart from that column.
  for (const std::string& solver : distinct_cells(by_radius.rows, "solver")) {
    table.columns.push_back(" " + solver);
  }
  for (const Rows& group : groups_of(by_radius.rows, keys)) {
    Row& row = table.rows.emplace_back(common_cells(group, keys));
    for (const Row& score : group) {
      const std::string& mean = cell(score, "mean_seconds");
      row[" " + cell(score, "solver")] = fmt::format(
          "{}/{} ({})", cell(score, "solved"), cell(score, "runs"), mean.empty() ? "-" : mean);
    }
  }
  return table;
}

ScoreTable certified_scores(const Rows& instances, const Rows& runs) {
  const std::vector<std::string> keys = {"model", "norm", "epsilon"};
  ScoreTable table{"Certified accuracy",
                   "Of the family's inputs: those that an engine found robust, those with a "
                   "replayed witness, and the rest. A solver's unchecked 'unsat' is not counted.",
                   {"model", "norm", "epsilon", "inputs", "certified", "attacked", "undecided",
                    "certified_percent"}};
  const std::vector<std::string> replayed =
      distinct_cells(rows_with(runs, "replayed", "yes"), "query");
  const std::set<std::string> attacked_in_runs(replayed.begin(), replayed.end());
  Rows plain = rows_with(rows_with(rows_with(instances, "property", "robustness"), "mask", ""),
                         "target", "");
  std::erase_if(plain, [](const Row& row) { return cell(row, "epsilon").empty(); });
  for (const Rows& group : groups_of(plain, keys)) {
    std::size_t inputs = 0, certified = 0, attacked = 0;
    for (const Rows& variants : groups_of(group, {"query"})) {
      const auto has = [&](const char* answer) {
        return !rows_with(variants, "answer", answer).empty();
      };
      ++inputs;
      if (has("sat") || has("optimum") || attacked_in_runs.contains(cell(variants[0], "query"))) {
        ++attacked;
      } else if (has("unsat")) {
        ++certified;
      }
    }
    const double percent = 100 * static_cast<double>(certified) / static_cast<double>(inputs);
    Row& row = table.rows.emplace_back(common_cells(group, keys));
    row.insert({{"inputs", std::to_string(inputs)},
                {"certified", std::to_string(certified)},
                {"attacked", std::to_string(attacked)},
                {"undecided", std::to_string(inputs - certified - attacked)},
                {"certified_percent", fmt::format("{:.1f}", percent)}});
  }
  return table;
}

std::vector<Curve> cactus_curves(const Rows& runs) {
  std::vector<Curve> curves;
  for (const Rows& group : groups_of(runs, {"entrant"})) {
    Curve& curve = curves.emplace_back(Curve{cell(group.front(), "entrant")});
    Rows solved = rows_with(group, "status", "solved");
    sort_rows(solved, {"seconds"});
    for (const Row& run : solved) {
      curve.points.emplace_back(cell_value(run, "seconds"), curve.points.size() + 1);
    }
  }
  return curves;
}

std::vector<Curve> certified_curves(const ScoreTable& certified) {
  std::vector<Curve> curves;
  for (const Rows& group : groups_of(certified.rows, {"model", "norm"})) {
    Curve proved{fmt::format("{}, L{}", cell(group[0], "model"), cell(group[0], "norm"))};
    Curve possible{proved.name + ", with the undecided", {}, true};
    for (const Row& row : group) {
      const double epsilon = cell_value(row, "epsilon"), share = 100 / cell_value(row, "inputs");
      proved.points.emplace_back(epsilon, share * cell_value(row, "certified"));
      possible.points.emplace_back(
          epsilon, proved.points.back().second + share * cell_value(row, "undecided"));
    }
    curves.push_back(proved);
    if (possible.points != proved.points) curves.push_back(possible);
  }
  return curves;
}

}  // namespace bnn
