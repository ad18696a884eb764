// The figures of a report, from a family's manifest and results.
#pragma once

#include <string>
#include <vector>

#include "formats/report/html.hpp"
#include "tools/bnnbench/journal.hpp"

namespace bnn {

struct ScoreTable {
  std::string title, caption;
  std::vector<std::string> columns;
  Rows rows;
};

// The runs on the manifest's instances, each with its instance's cells. `entrant` names the
// solver, and the format or encoding where the family has several.
Rows joined_runs(const Rows& manifest, const Rows& results);

// Solved counts and PAR-2 for each entrant.
ScoreTable solver_scores(const Rows& runs);
// For each model, radius and entrant: runs, solved, mean time and certified.
ScoreTable radius_scores(const Rows& runs);
// The same with a column for each entrant, as in the paper.
ScoreTable paper_table(const ScoreTable& by_radius);
// For each model, norm and radius of plain robustness: the shares of certified and attacked inputs.
ScoreTable certified_scores(const Rows& instances, const Rows& runs);

// For each entrant: (seconds, instances solved within them).
std::vector<Curve> cactus_curves(const Rows& runs);
std::vector<Curve> certified_curves(const ScoreTable& certified);

}  // namespace bnn
