// The answer for one image and radius, as a line of CSV or JSON. docs/data-sets.md has the columns.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/report/scope.hpp"
#include "formats/spec/loaded_query.hpp"
#include "lib/query/answer.hpp"

namespace bnn {

enum class RowStyle { Csv, Json };

// A line, with what totals and resuming need to know of it.
struct ResultRow {
  std::string text;
  std::string query;  // a hash of all that was asked
  std::int64_t index = 0;
  std::optional<int> label;
  int prediction = 0;
  Verdict verdict = Verdict::Unknown;
  Evidence evidence = Evidence::None;
  std::optional<std::int64_t> cost, lower_bound;
  std::string note;
  double seconds = 0;
  int line = 0;  // of the file that it was read from

  bool is_correct() const { return label.value_or(prediction) == prediction; }
  bool has_witness() const { return verdict == Verdict::Sat || verdict == Verdict::Optimum; }
};

std::string row_query(const LoadedQuery& loaded);

// Empty for JSON.
std::string row_header(RowStyle style);
ResultRow make_row(const LoadedQuery& loaded, const Answer& answer, double seconds, RowStyle style);

// The rows that a run has written. A last line that a kill has cut off is left out.
std::vector<ResultRow> parse_rows(std::string_view text, const std::string& name, RowStyle style);

}  // namespace bnn
