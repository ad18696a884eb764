// A benchmark family: a folder with formulas, their maps and models, a manifest, and results.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/map/variable_map.hpp"
#include "tools/bnnbench/assessment.hpp"
#include "tools/bnnbench/journal.hpp"
#include "tools/bnnbench/queries.hpp"
#include "tools/bnnbench/variant.hpp"

namespace bnn {

struct InstanceOptions {
  std::string compression = ".xz";  // a file ending, or empty
  bool keep_all = false;            // duplicates and constants too
  bool comments = false;            // on where a formula comes from
  double answer_seconds = 10;       // for the engines, on each query
};

// compression and answer-limit.
std::vector<Option> instance_options();
InstanceOptions read_instance_options(const Arguments& arguments);

// A hash of all that the query asks.
std::string query_id(const LoadedQuery& loaded);
// The name of an instance's file: its main parameters, then a hash of all of them.
std::string instance_name(const BenchQuery& query, const Variant& variant,
                          const InstanceOptions& options);

class Family {
 public:
  explicit Family(std::filesystem::path folder) : folder_(std::move(folder)) {}

  const std::filesystem::path& folder() const { return folder_; }
  Journal instances() const { return Journal(folder_ / "journal/instances"); }
  Journal runs() const { return Journal(folder_ / "journal/runs"); }
  std::filesystem::path figure_path(const std::string& query_id) const {
    return folder_ / "figures" / (query_id + ".png");
  }

  // Whether that instance is intact, with an answer or at least as much effort to find one.
  bool has(const std::string& name, const InstanceOptions& options) const;
  // Writes the formula and its map, and returns the instance's row.
  Row add(const BenchQuery& query, const Circuit& circuit, const Assessment& assessment,
          const Variant& variant, const InstanceOptions& options) const;
  void add_figure(const std::string& query_id, const Query& query, const Answer& answer) const;

  // Copies an instance's formula to a plain file. One that is damaged is first made again.
  void unpack(const Row& instance, const VariableMap& map,
              const std::filesystem::path& plain) const;

  // Writes the manifest, the list of what was left out and the description from the journal,
  // removes duplicates, and says so on standard error.
  void publish() const;
  Rows manifest() const;
  Rows left_out() const;

 private:
  void adopt_model(ModelSource& source) const;

  std::filesystem::path folder_;
};

// A draft of the text that goes with a submission to a competition.
std::string family_description(const Rows& manifest);

}  // namespace bnn
