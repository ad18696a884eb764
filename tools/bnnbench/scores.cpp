#include "tools/bnnbench/scores.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "formats/stream/text.hpp"

namespace bnn {

namespace {

constexpr double kRuleSeconds = 60;  // that an instance must take MiniSat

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

std::string limits_text(const Row& run) {
  const std::string& memory = cell(run, "memory_limit");
  return fmt::format("{} s of {} time{}", cell(run, "time_limit"), cell(run, "clock"),
                     memory.empty() ? "" : " and " + memory + " MiB");
}

bool is_solved(const Row& run) { return cell(run, "status") == "solved"; }

std::string outcome_text(const Row& run) {
  const std::string& text = cell(run, is_solved(run) ? "seconds" : "status");
  if (is_solved(run) || cell_value(run, "score") == 0) return text;
  return fmt::format("{} (score {:.3f})", text, cell_value(run, "score"));
}

bool runs_minisat(const Row& run) {
  return std::ranges::any_of(split(cell(run, "command"), ' '), [](std::string_view word) {
    const std::string_view name = word.substr(word.rfind('/') + 1);
    return name == "minisat" || name == "minisat2" || name.starts_with("minisat_");
  });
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

std::vector<Rows> groups_by_limits(const Rows& runs) {
  std::vector<Rows> groups = groups_of(runs, {"time_limit", "clock", "memory_limit"});
  std::ranges::stable_sort(groups, std::greater(), [](const Rows& group) { return group.size(); });
  return groups;
}

Rows with_virtual_best(Rows runs) {
  if (distinct_cells(runs, "entrant").size() < 2) return runs;
  for (const Rows& rivals : groups_of(runs, {"query", "shuffle_seed"})) {
    Row& best = runs.emplace_back(*std::ranges::min_element(rivals, {}, [](const Row& run) {
      return std::tuple(!is_solved(run), -cell_value(run, "score"),
                        cell(run, "status") != "timeout", cell_value(run, "seconds"));
    }));
    best["entrant"] = kVirtualBest;
  }
  return runs;
}

ScoreTable solver_scores(const Rows& runs) {
  ScoreTable table{"Solvers, with " + limits_text(runs.front()),
                   "PAR-2 is the mean time in seconds, with twice the limit for an unsolved run.",
                   {"solver", "runs", "solved", "sat", "unsat", "unchecked", "timeout", "unknown",
                    "error", "wrong", "par2"}};
  if (rows_with(runs, "score", "").size() < runs.size()) {
    table.caption +=
        " The score is the mean of (best known cost + 1) / (cost + 1), with 0 for no model.";
    table.columns.emplace_back("score");
  }
  for (const Rows& group : groups_of(runs, {"entrant"})) {
    const Rows solved = rows_with(group, "status", "solved");
    const double penalty = 2 * (total_of(group, "time_limit") - total_of(solved, "time_limit"));
    Row row = {
        {"solver", cell(group.front(), "entrant")},
        {"runs", std::to_string(group.size())},
        {"sat", std::to_string(solved.size() - rows_with(solved, "verdict", "unsat").size())},
        {"unsat", count_with(solved, "verdict", "unsat")},
        {"par2", mean_text(total_of(solved, "seconds") + penalty, group.size())}};
    row["score"] =
        mean_text(total_of(group, "score"), group.size() - rows_with(group, "score", "").size());
    row.merge(common_cells(group, {"time_limit", "clock", "memory_limit"}));
    for (const char* status : {"solved", "unchecked", "timeout", "unknown", "error", "wrong"}) {
      row[status] = count_with(group, "status", status);
    }
    table.rows.push_back(std::move(row));
  }
  sort_rows(table.rows, {"par2"});
  return table;
}

ScoreTable instance_scores(const Rows& manifest, const Rows& runs) {
  ScoreTable table{"Instances", "Seconds of each solved run.", {"file", "answer"}};
  std::map<std::string, Row> outcomes;
  for (const Row& run : runs)
    outcomes[cell(run, "file")][" " + cell(run, "solver")] = outcome_text(run);
  for (const std::string& solver : distinct_cells(runs, "solver"))
    table.columns.push_back(" " + solver);
  for (const Row& instance : manifest) {
    Row& row = table.rows.emplace_back(std::move(outcomes[cell(instance, "file")]));
    row.insert({{"file", cell(instance, "file")}, {"answer", cell(instance, "answer")}});
  }
  return table;
}

ScoreTable solver_setups(const Rows& runs) {
  ScoreTable table{"Commands and machines",
                   "How the runs were made.",
                   {"solver", "command", "limits", "machine"}};
  for (const Rows& group :
       groups_of(runs, {"solver", "command", "time_limit", "clock", "memory_limit", "machine"})) {
    table.rows.push_back(common_cells(group, {"solver", "command", "machine"}));
    table.rows.back()["limits"] = limits_text(group.front());
  }
  return table;
}

std::vector<std::string> competition_rule(const Rows& manifest, const Rows& runs) {
  const auto minisat = std::ranges::find_if(runs, runs_minisat);
  if (minisat == runs.end()) return {};
  const std::string& name = cell(*minisat, "solver");
  std::set<std::string> hard;
  std::size_t untold = rows_with(manifest, "format", "cnf").size();
  const std::size_t all = untold;
  for (const Row& run : rows_with(rows_with(runs, "solver", name), "format", "cnf")) {
    const std::string& status = cell(run, "status");
    const bool ended = status == "solved" || status == "unchecked";
    const bool is_hard =
        (ended || status == "timeout") && cell_value(run, "seconds") >= kRuleSeconds;
    if (is_hard) hard.insert(cell(run, "file"));
    if (is_hard || ended) --untold;
  }
  std::vector<std::string> lines = {
      fmt::format("{} of {} take MiniSat over {} s.", hard.size(), all, kRuleSeconds)};
  if (untold > 0) lines[0] += fmt::format(" On {} more it has not run that long.", untold);
  for (Rows& own : groups_of(runs, {"solver"})) {
    const std::string solver = cell(own.front(), "solver");
    std::erase_if(
        own, [&](const Row& run) { return !is_solved(run) || !hard.contains(cell(run, "file")); });
    if (solver == name || own.empty()) continue;
    sort_rows(own, {"seconds"});
    lines.push_back(fmt::format("{} solves {} of those, in up to {:.1f} s.", solver, own.size(),
                                cell_value(own.back(), "seconds")));
  }
  return lines;
}

ScoreTable radius_scores(const Rows& runs) {
  ScoreTable table{
      .columns = {"model", "norm", "epsilon", "solver", "runs", "solved", "mean_seconds", "unsat"}};
  for (const Rows& group :
       groups_of(rows_with(runs, "recipe", ""), {"model", "norm", "epsilon", "entrant"})) {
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
  ScoreTable table{
      "Certified accuracy",
      "Of the family's inputs: those that an engine or a checked proof shows robust, those with a "
      "replayed witness, and the rest. A solver's unchecked 'unsat' is not counted.",
      {"model", "norm", "epsilon", "inputs", "certified", "attacked", "undecided",
       "certified_percent"}};
  std::set<std::string> attacked_in_runs, certified_in_runs;
  for (const Row& run : runs) {
    if (cell(run, "replayed") == "yes") attacked_in_runs.insert(cell(run, "query"));
    if (is_solved(run) && cell(run, "verdict") == "unsat")
      certified_in_runs.insert(cell(run, "query"));
  }
  Rows plain = rows_with(instances, "property", "robustness");
  for (const char* column : {"mask", "target", "recipe", "dials"})
    plain = rows_with(plain, column, "");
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
      } else if (has("unsat") || certified_in_runs.contains(cell(variants[0], "query"))) {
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
  // Drawn first, it hides no solver that equals it.
  std::stable_partition(curves.begin(), curves.end(),
                        [](const Curve& curve) { return curve.name == kVirtualBest; });
  return curves;
}

std::vector<Curve> scatter_points(const Rows& runs, const std::string& across,
                                  const std::string& up) {
  const auto time = [](const Row& run) {
    return cell_value(run, is_solved(run) ? "seconds" : "time_limit");
  };
  std::vector<Curve> curves;
  for (const Rows& with_answer : groups_of(runs, {"answer"})) {
    Curve curve{cell(with_answer.front(), "answer")};
    for (const Rows& rivals : groups_of(with_answer, {"query", "shuffle_seed"})) {
      const Rows first = rows_with(rivals, "entrant", across),
                 second = rows_with(rivals, "entrant", up);
      if (!first.empty() && !second.empty())
        curve.points.emplace_back(time(first[0]), time(second[0]));
    }
    if (!curve.points.empty()) curves.push_back(std::move(curve));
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
