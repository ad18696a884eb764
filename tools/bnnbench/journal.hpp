// Finished work as one small file per job. Each file is written whole, so shards need no locks, a
// killed one loses only its running jobs, and merging is taking the union of the files.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace bnn {

using Row = std::map<std::string, std::string>;
using Rows = std::vector<Row>;

// Empty, or 0, where the row has no such cell.
const std::string& cell(const Row& row, const std::string& column);
double cell_value(const Row& row, const std::string& column);

// CSV with a header, and the format's version as the last column.
std::string table_text(const std::vector<std::string>& columns, const Rows& rows);
Rows read_rows(const std::filesystem::path& path);

// By these columns in turn; numbers by their value.
void sort_rows(Rows& rows, const std::vector<std::string>& columns);
// The distinct cells of a column, in the order in which they come.
std::vector<std::string> distinct_cells(const Rows& rows, const std::string& column);
Rows rows_with(const Rows& rows, const std::string& column, const std::string& value);

// The rows that agree in these columns, in the order of sort_rows.
std::vector<Rows> groups_of(Rows rows, const std::vector<std::string>& columns);

// Makes the folder and its parents.
void make_folder(const std::filesystem::path& folder);

class Journal {
 public:
  explicit Journal(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Notes the jobs of all shards together, so that missing ones can be told.
  void plan(const std::vector<std::string>& jobs) const;
  std::optional<Row> find(const std::string& job) const;
  void put(const std::string& job, const Row& row) const;

  Rows rows() const;
  // Says how many planned jobs have no row; empty if there are none.
  std::string gap() const;
  // Hands over all rows, and again if another shard has added some meanwhile.
  void publish(const std::function<void(Rows)>& write) const;

 private:
  std::vector<std::filesystem::path> files(const std::string& ending) const;

  std::filesystem::path folder_;
};

}  // namespace bnn
