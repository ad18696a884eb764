// The figures of a report, from a family's manifest and results.
#pragma once

#include <string>
#include <vector>

#include "formats/report/html.hpp"
#include "tools/bnnbench/journal.hpp"

namespace bnn {

inline constexpr const char* kVirtualBest = "virtual best";

struct ScoreTable {
  std::string title, caption;
  std::vector<std::string> columns;
  Rows rows;
};

// The runs on the manifest's instances, each with its instance's cells. `entrant` names the
// solver, and the format or encoding where the family has several.
Rows joined_runs(const Rows& manifest, const Rows& results);

// Only runs with equal limits can be ranked. The group with the most runs comes first.
std::vector<Rows> groups_by_limits(const Rows& runs);
// Where there are several entrants, adds one that has the best run on each instance.
Rows with_virtual_best(Rows runs);

// For one such group: solved counts, PAR-2 and the anytime score of each entrant, the best first.
ScoreTable solver_scores(const Rows& runs);
// For each instance: its answer, and each solver's time or status.
ScoreTable instance_scores(const Rows& manifest, const Rows& runs);
// For each solver: its command, limits and machine.
ScoreTable solver_setups(const Rows& runs);
// Sentences on the SAT Competition's rule; none unless MiniSat has run.
std::vector<std::string> competition_rule(const Rows& manifest, const Rows& runs);
// For each model, radius and entrant: runs, solved, mean time and certified.
ScoreTable radius_scores(const Rows& runs);
// The same with a column for each entrant, as in the paper.
ScoreTable paper_table(const ScoreTable& by_radius);
// For each model, norm and radius of plain robustness: the shares of certified and attacked inputs.
ScoreTable certified_scores(const Rows& instances, const Rows& runs);

// For each entrant: (seconds, instances solved within them).
std::vector<Curve> cactus_curves(const Rows& runs);
// For each answer: the two entrants' times on an instance, with the limit for an unsolved run.
std::vector<Curve> scatter_points(const Rows& runs, const std::string& across,
                                  const std::string& up);
std::vector<Curve> certified_curves(const ScoreTable& certified);

}  // namespace bnn
