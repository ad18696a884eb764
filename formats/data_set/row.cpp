#include "formats/data_set/row.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/map/variable_map.hpp"
#include "formats/report/report.hpp"
#include "formats/stream/csv.hpp"
#include "formats/stream/digest.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"
#include "lib/query/names.hpp"

namespace bnn {
namespace {

constexpr int kRowVersion = 2;
constexpr std::array kRowColumns = {
    "index",       "label",    "prediction", "verdict",     "checked",         "cost",
    "lower_bound", "count",    "exact",      "region_size", "source",          "note",
    "version",     "evidence", "count_low",  "count_high",  "label_doubt",     "model_sha256",
    "image",       "scaling",  "norm",       "epsilon",     "network_epsilon", "restriction",
    "knife_edge",  "claim",    "query",      "seconds"};

std::string cell_text(const Json& row, const char* column) {
  const auto cell = row.find(column);
  if (cell == row.end() || cell->is_null()) return "";
  return cell->is_string() ? cell->get<std::string>() : cell->dump();
}

// Nothing if a cell is damaged.
std::optional<ResultRow> row_from(const Json& cells, std::string text) {
  const auto integer = [&](const char* column) { return parse_integer(cell_text(cells, column)); };
  const auto index = integer("index"), prediction = integer("prediction");
  const auto verdict = find_named<Verdict>(cell_text(cells, "verdict"));
  const auto evidence = find_named<Evidence>(cell_text(cells, "evidence"));
  const auto seconds = parse_number(cell_text(cells, "seconds"));
  if (!index || !prediction || !verdict || !evidence || !seconds) return std::nullopt;
  return ResultRow{std::move(text),
                   cell_text(cells, "query"),
                   *index,
                   integer("label"),
                   static_cast<int>(*prediction),
                   *verdict,
                   *evidence,
                   integer("cost"),
                   integer("lower_bound"),
                   cell_text(cells, "note"),
                   *seconds};
}

Json csv_cells(std::string_view line, const std::string& place) {
  std::vector<std::string> fields;
  CsvReader(line, place).next(fields);
  Json cells = Json::object();
  for (std::size_t i = 0; fields.size() == kRowColumns.size() && i < fields.size(); ++i)
    cells[kRowColumns[i]] = csv_text(fields[i]);
  return cells;
}

}  // namespace

std::string row_query(const LoadedQuery& loaded) {
  return sha256(query_identity(loaded)).substr(0, 16);
}

std::string row_header(RowStyle style) {
  if (style == RowStyle::Json) return "";
  return csv_line(std::vector<std::string>(kRowColumns.begin(), kRowColumns.end()));
}

ResultRow make_row(const LoadedQuery& loaded, const Answer& answer, double seconds,
                   RowStyle style) {
  const Scope scope(loaded);
  const std::vector<ClassIndex>& labels = loaded.query.labels;
  Json row = answer_json(loaded, scope, answer,
                         {{"version", kRowVersion},
                          {"index", loaded.indices.front()},
                          {"prediction", scope.prediction.value().top},
                          {"label", labels.empty() ? Json() : Json(labels.front())}});
  row.update(
      {{"query", row_query(loaded)}, {"seconds", number_json(std::round(seconds * 1e4) / 1e4)}});
  if (style == RowStyle::Json) return row_from(row, json_text(row)).value();
  row["label_doubt"] = scope.prediction->doubt;
  std::vector<std::string> cells;
  cells.reserve(kRowColumns.size());
  for (const char* column : kRowColumns) cells.push_back(on_one_line(cell_text(row, column)));
  return row_from(row, csv_line(cells)).value();
}

std::vector<ResultRow> parse_rows(std::string_view text, const std::string& name, RowStyle style) {
  std::vector<std::string_view> lines = split(plain_text(text, name), '\n');
  const std::string header = row_header(style);
  // A file of one unfinished line may as well be someone's other file.
  const std::string_view start = style == RowStyle::Json ? R"({"version":2,)" : trim(header);
  if (!start.starts_with(lines.front().substr(0, start.size())) ||
      (lines.size() > 1 && !lines.front().starts_with(start))) {
    fail("{}: it does not start as this release's {} rows do; name another file{}", name,
         style == RowStyle::Json ? "JSON" : "CSV",
         lines.front().starts_with('{') == (style == RowStyle::Json)
             ? ""
             : ", or use --json as the first run did");
  }
  std::vector<ResultRow> rows;
  for (std::size_t i = header.empty() ? 0 : 1; i + 1 < lines.size(); ++i) {
    if (lines[i].empty()) continue;
    const std::string place = fmt::format("{}, line {}", name, i + 1);
    std::optional<ResultRow> row =
        row_from(style == RowStyle::Json ? Json::parse(lines[i], nullptr, false)
                                         : csv_cells(lines[i], place),
                 std::string(lines[i]) + "\n");
    if (!row) fail("{}: this row is damaged; delete the line", place);
    row->line = static_cast<int>(i) + 1;
    rows.push_back(std::move(*row));
  }
  return rows;
}

}  // namespace bnn
