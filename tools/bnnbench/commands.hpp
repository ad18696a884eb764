// The commands of bnnbench.
#pragma once

#include <vector>

#include "tools/bnnbench/attempt.hpp"
#include "tools/bnnbench/family.hpp"
#include "tools/bnnbench/results.hpp"
#include "tools/common/program.hpp"
#include "tools/common/shard.hpp"
#include "tools/common/threads.hpp"

namespace bnn {

Command submission_command();
Command network_command();
Command generate_command();
Command ladder_command();
Command run_solvers_command();
Command report_command();
Command merge_command();
Command cubes_command();
Command paper_command();

// The steps that several commands take.

// The folder that the option `output` names.
std::filesystem::path output_folder(const Arguments& arguments);

// Makes this shard's instances that the family lacks, and publishes it. Returns their names.
std::vector<std::string> generate_family(const std::vector<QuerySeries>& queries,
                                         const Arguments& arguments, const Family& family,
                                         const InstanceOptions& options);

struct RunPlan {
  Rows instances;
  std::vector<Contender> contenders;
  RunLimits limits;
  Shard shard;
  int threads = 1;
};

// Does this shard's runs that the journal lacks, and writes results.csv. Fails afterwards if one
// of them is wrong.
void run_family(const Family& family, const RunPlan& plan);

// Writes the report's files into a folder, and returns its text. The scatter plot is of the two
// solvers that `compared` names, or of the two best.
std::string write_report(const Family& family, const std::filesystem::path& folder,
                         const std::vector<std::string>& compared = {});

// Writes cubes.csv and returns a line with the verdict, or nothing for a folder without cubes.
std::string publish_cubes(const std::filesystem::path& folder);

}  // namespace bnn
