// The commands of bnnbench.
#pragma once

#include <vector>

#include "tools/bnnbench/attempt.hpp"
#include "tools/bnnbench/family.hpp"
#include "tools/common/program.hpp"
#include "tools/common/shard.hpp"
#include "tools/common/threads.hpp"

namespace bnn {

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
std::vector<std::string> generate_family(const Arguments& arguments, const Family& family,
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

// The journal's runs, with the claims that another run's witness refutes marked as wrong.
Rows checked_results(const Family& family);
void publish_results(const Family& family);

// Writes the report's files into a folder, and returns its text.
std::string write_report(const Family& family, const std::filesystem::path& folder);

// Writes cubes.csv and returns a line with the verdict, or nothing for a folder without cubes.
std::string publish_cubes(const std::filesystem::path& folder);

}  // namespace bnn
