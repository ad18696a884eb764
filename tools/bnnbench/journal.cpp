#include "tools/bnnbench/journal.hpp"

#include <algorithm>
#include <set>

#include "formats/stream/csv.hpp"
#include "formats/stream/digest.hpp"
#include "formats/stream/input.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace fs = std::filesystem;

namespace {
// Version 2 has more columns, and the status "unchecked".
constexpr int kTableVersion = 2;
constexpr std::uint64_t kMostTableBytes = 1 << 30;
}  // namespace

const std::string& cell(const Row& row, const std::string& column) {
  static const std::string empty;
  const auto found = row.find(column);
  return found == row.end() ? empty : found->second;
}

double cell_value(const Row& row, const std::string& column) {
  return parse_number(cell(row, column)).value_or(0);
}

std::string table_text(const std::vector<std::string>& columns, const Rows& rows) {
  std::vector<std::string> fields = columns;
  fields.emplace_back("version");
  std::string text = csv_line(fields);
  fields.back() = std::to_string(kTableVersion);
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < columns.size(); ++i) fields[i] = cell(row, columns[i]);
    text += csv_line(fields);
  }
  return text;
}

Rows read_rows(const fs::path& path) {
  const std::string text = read_file(path, kMostTableBytes);
  CsvReader reader(text, path);
  std::vector<std::string> columns, fields;
  reader.next(columns);
  Rows rows;
  while (reader.next(fields)) {
    Row& row = rows.emplace_back();
    for (std::size_t i = 0; i < std::min(columns.size(), fields.size()); ++i) {
      row[columns[i]] = csv_text(fields[i]);
    }
    const std::int64_t version = parse_integer(cell(row, "version")).value_or(0);
    if (fields.size() != columns.size() || version < 1 || version > kTableVersion) {
      fail(
          "{}, line {}: not a row of a table of version 1 to {}; it was changed, or a newer "
          "release wrote it",
          path.string(), reader.line(), kTableVersion);
    }
  }
  return rows;
}

void sort_rows(Rows& rows, const std::vector<std::string>& columns) {
  std::stable_sort(rows.begin(), rows.end(), [&](const Row& first, const Row& second) {
    for (const std::string& column : columns) {
      const std::string &a = cell(first, column), &b = cell(second, column);
      if (a != b) return std::pair(parse_number(a), a) < std::pair(parse_number(b), b);
    }
    return false;
  });
}

std::vector<std::string> distinct_cells(const Rows& rows, const std::string& column) {
  std::vector<std::string> cells;
  std::set<std::string> seen;
  for (const Row& row : rows) {
    if (seen.insert(cell(row, column)).second) cells.push_back(cell(row, column));
  }
  return cells;
}

Rows rows_with(const Rows& rows, const std::string& column, const std::string& value) {
  Rows matching;
  std::copy_if(rows.begin(), rows.end(), std::back_inserter(matching),
               [&](const Row& row) { return cell(row, column) == value; });
  return matching;
}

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

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail("{}: cannot make this folder: {}", folder.string(), error.message());
}

void Journal::plan(const std::vector<std::string>& jobs) const {
  Rows planned;
  for (const std::string& job : jobs) planned.push_back({{"job", job}});
  const std::string text = table_text({"job"}, planned);
  make_folder(folder_);
  write_file(folder_ / (sha256(text).substr(0, 16) + ".plan"), text);
}

std::optional<Row> Journal::find(const std::string& job) const {
  const fs::path path = folder_ / (job + ".row");
  const Rows found = fs::exists(path) ? read_rows(path) : Rows();
  return found.empty() ? std::nullopt : std::optional(found.front());
}

void Journal::put(const std::string& job, const Row& row) const {
  std::vector<std::string> columns;
  for (const auto& entry : row) columns.push_back(entry.first);
  make_folder(folder_);
  write_file(folder_ / (job + ".row"), table_text(columns, {row}));
}

std::vector<fs::path> Journal::files(const std::string& ending) const {
  std::vector<fs::path> paths;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, absent)) {
    if (entry.path().extension() == ending) paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

Rows Journal::rows() const {
  Rows all;
  for (const fs::path& path : files(".row")) {
    for (Row& row : read_rows(path)) all.push_back(std::move(row));
  }
  return all;
}

std::string Journal::gap() const {
  for (const fs::path& path : files(".plan")) {
    const Rows planned = read_rows(path);
    const auto missing = std::count_if(planned.begin(), planned.end(),
                                       [&](const Row& row) { return !find(cell(row, "job")); });
    if (missing > 0) {
      return fmt::format("{} of the {} jobs in {} are not done", missing, planned.size(),
                         path.string());
    }
  }
  return "";
}

void Journal::publish(const std::function<void(Rows)>& write) const {
  Rows current = rows(), written;
  do {
    written = std::move(current);
    write(written);
    current = rows();
  } while (current != written);
}

}  // namespace bnn
