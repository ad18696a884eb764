#include "tools/bnnbench/results.hpp"

#include <fmt/core.h>

#include <set>

namespace bnn {

namespace {

// What a row says of its query. A witness's cost matters only in an optimum.
std::string statement(const Row& row, const std::string& verdict) {
  return fmt::format("{} {} {} {}", cell(row, "query"), verdict,
                     verdict == "optimum" ? cell(row, "cost") : "", cell(row, "count"));
}

// Whether the run's answer rests on an outside solver's word.
bool is_claim(const Row& run) {
  const std::string& evidence = cell(run, "evidence");
  if (!evidence.empty()) return evidence == "claim";
  // Version 1 has no evidence.
  return !cell(run, "command").empty() &&
         (cell(run, "verdict") != "sat" || !cell(run, "count").empty());
}

class Knowledge {
 public:
  Knowledge(const Rows& instances, const Rows& runs) {
    for (const Row& instance : instances) {
      const std::string& answer = cell(instance, "answer");
      confirmed_.insert(statement(instance, answer));
      if (cell(instance, "task") == "minimize") minimized_.insert(cell(instance, "query"));
      if (answer == "sat" || answer == "optimum") add_witness(instance, "the manifest");
    }
    for (const Row& run : runs) {
      if (cell(run, "replayed") == "yes") add_witness(run, cell(run, "solver"));
      if (cell(run, "status") == "solved" && !is_claim(run))
        confirmed_.insert(statement(run, cell(run, "verdict")));
    }
  }

  void judge(Row& run) const {
    const std::string &query = cell(run, "query"), &verdict = cell(run, "verdict");
    const auto best = best_.find(query);
    const double least = best == best_.end() ? kNoCost : best->second.cost, cost = cost_of(run);
    if (run["status"] == "solved") {
      if (best != best_.end() && (verdict == "unsat" || (verdict == "optimum" && least < cost))) {
        run["status"] = "wrong";
        run["note"] = "refuted by the replayed witness of " + best->second.finder;
      } else if (!confirmed_.contains(statement(run, verdict))) {
        run["status"] = "unchecked";
      }
    }
    if (!minimized_.contains(query)) return;
    // The MaxSAT Evaluation's anytime score.
    const bool scores = cost < kNoCost && run["status"] != "wrong";
    run["score"] = fmt::format("{:.4f}", scores ? (least + 1) / (cost + 1) : 0);
  }

 private:
  static constexpr double kNoCost = 1e300;
  struct Best {
    double cost = 0;
    std::string finder;
  };

  static double cost_of(const Row& row) {
    return cell(row, "cost").empty() ? kNoCost : cell_value(row, "cost");
  }
  void add_witness(const Row& row, const std::string& finder) {
    const Best found{cost_of(row), finder};
    Best& best = best_.emplace(cell(row, "query"), found).first->second;
    if (found.cost < best.cost) best = found;
  }

  std::set<std::string> confirmed_, minimized_;
  std::map<std::string, Best> best_;  // the cheapest witness of each query
};

Rows judged(const Family& family, Rows runs) {
  const Knowledge knowledge(family.manifest(), runs);
  for (Row& run : runs) knowledge.judge(run);
  sort_rows(runs, {"solver", "file"});
  return runs;
}

}  // namespace

Rows judged_results(const Family& family) { return judged(family, family.runs().rows()); }

void publish_results(const Family& family) {
  family.runs().publish([&](Rows rows) {
    write_file(family.folder() / "results.csv",
               table_text({"solver",   "file",       "status",       "verdict",     "expected",
                           "replayed", "cost",       "count",        "seconds",     "cpu_seconds",
                           "clock",    "time_limit", "memory_limit", "note",        "command",
                           "query",    "evidence",   "score",        "proof_bytes", "check_seconds",
                           "machine"},
                          judged(family, std::move(rows))));
  });
}

}  // namespace bnn
