// Numbers in a CSV file: one input per row, or one input as a grid. Titles, a header, a column of
// row numbers and a column of labels are recognised; where they could as well be data, the file is
// refused, because a shifted input would give a verdict on another image.
#include <algorithm>
#include <cmath>
#include <optional>

#include "formats/image/array.hpp"
#include "formats/image/layout.hpp"
#include "formats/io/csv.hpp"
#include "formats/io/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

using Fields = std::vector<std::string>;

struct Table {
  std::string name;
  Fields header;  // in lower case; empty without one
  std::size_t width = 0;
  std::vector<float> cells;  // NaN for an empty one
  std::vector<int> lines;
  bool fractional = false;

  std::size_t rows() const { return lines.size(); }
  float at(std::size_t row, std::size_t column) const { return cells[row * width + column]; }
};

// The last line with a digit holds data, so its punctuation is the file's.
char separator_of(std::string_view text) {
  const std::size_t digit = text.find_last_of("0123456789");
  if (digit == std::string_view::npos) return ',';
  const std::string_view rest = text.substr(text.find_last_of("\r\n", digit) + 1);
  const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
  for (const char separator : {';', '\t', '|', ',', ' '}) {
    if (trim(line).find(separator) != std::string_view::npos) return separator;
  }
  return line.find('\t') != std::string_view::npos ? '\t' : ',';
}

std::optional<double> cell_number(const std::string& field) {
  const std::size_t comma = field.find(',');
  if (comma == std::string::npos) return parse_number(trim(field));
  // "1,000" is one or a thousand.
  if (field.size() == comma + 4 && !field.starts_with("0,")) return std::nullopt;
  return parse_number(std::string(field).replace(comma, 1, "."));
}

// A title or a header is mostly words, or names its columns 0, 1, 2 and so on after a word.
bool is_heading(const Fields& fields) {
  std::vector<double> numbers;
  std::size_t words = 0;
  for (const std::string& field : fields) {
    const auto number = cell_number(field);
    if (number) numbers.push_back(*number);
    if (!number && field.find_first_not_of("0123456789,.") != std::string::npos) ++words;
  }
  if (fields.front().starts_with('#') || (words > 0 && words >= numbers.size())) return true;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] != numbers[0] + static_cast<double>(i) || numbers[0] > 1) return false;
  }
  return words > 0;
}

void add_row(Table& table, const Fields& fields, int line) {
  if (table.rows() == 0) table.width = fields.size();
  std::size_t used = fields.size();
  while (used > table.width && fields[used - 1].empty()) --used;
  if (used > table.width) {
    fail("{}, line {}: it has {} values, but line {} has {}", table.name, line, used,
         table.lines.front(), table.width);
  }
  if (table.cells.size() + table.width > kMostDataBytes / sizeof(float)) {
    fail("{}: more than the limit of 2^28 values; split it", table.name);
  }
  table.cells.resize(table.cells.size() + table.width, NAN);
  float* row = table.cells.data() + table.rows() * table.width;
  for (std::size_t column = 0; column < used; ++column) {
    if (fields[column].empty()) continue;
    const auto whole = parse_integer(fields[column]);
    const auto number = whole ? static_cast<double>(*whole) : cell_number(fields[column]);
    if (!number || std::abs(*number) > 1e30) {
      fail("{}, line {}, column {}: found '{}'; write a plain number, such as 1000 or 0.5",
           table.name, line, column + 1, excerpt(fields[column]));
    }
    row[column] = static_cast<float>(*number);
    table.fractional |= !whole;
  }
  table.lines.push_back(line);
}

Table parse_table(DataFile& file) {
  Table table{file.name()};
  CsvReader reader(file.all(), file.name(), separator_of(file.all()));
  for (Fields fields; reader.next(fields);) {
    if (table.rows() == 0 && is_heading(fields)) {
      table.header.clear();
      for (const std::string& field : fields) table.header.push_back(lower_case(trim(field)));
    } else if (!fields.front().starts_with('#')) {
      add_row(table, fields, reader.line());
    }
  }
  if (table.rows() == 0) {
    fail("{}: found no numbers; give a PNG, JPEG, PNM, BMP, .npy, IDX or CSV file", table.name);
  }
  while (table.header.size() > table.width && table.header.back().empty()) table.header.pop_back();
  if (table.header.size() != table.width) table.header.clear();  // it was a title
  return table;
}

template <typename Test>
bool column_is(const Table& table, std::size_t column, Test test) {
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (!test(table.at(row, column))) return false;
  }
  return true;
}

// Whether so many values are exactly what is wanted, with nothing left to explain.
bool is_whole_entry(std::size_t count, const Wanted& wanted) {
  const Layout layout = layout_of(wanted.shape);
  return count == layout.size() ||
         (wanted.role == Wanted::Role::Mask && count == layout.height * layout.width);
}

// pandas names columns 0, 1, 2 and so on, and leaves the cell above its row numbers empty.
void take_numbered_header(Table& table, const Wanted& wanted) {
  constexpr std::size_t kSureWidth = 8;
  if (!table.header.empty() || table.rows() < 2) return;
  const std::size_t skipped = std::isnan(table.at(0, 0)) ? 1 : 0;
  for (std::size_t column = skipped; column < table.width; ++column) {
    if (table.at(0, column) != static_cast<float>(column - skipped)) return;
  }
  const std::size_t width = table.width - skipped;
  if (is_whole_entry(table.rows() * width, wanted)) return;
  const bool rest_fits = is_whole_entry((table.rows() - 1) * width, wanted);
  if (width == 1 && !rest_fits) return;
  const bool row_numbers = skipped == 1 && !std::isnan(table.at(1, 0));
  if (width < kSureWidth && !row_numbers && !(rest_fits && table.rows() > 2)) {
    fail(
        "{}, line {}: this may be data or a header that numbers the columns; start the file with "
        "a header of names, or save it as .npy",
        table.name, table.lines.front());
  }
  table.header.assign(table.width, "value");
  if (skipped == 1) table.header.front().clear();
  table.cells.erase(table.cells.begin(), table.cells.begin() + std::ssize(table.header));
  table.lines.erase(table.lines.begin());
}

bool is_named(const Table& table, std::size_t column, std::initializer_list<const char*> names) {
  return !table.header.empty() &&
         std::find(names.begin(), names.end(), table.header[column]) != names.end();
}

// Of rows that are one value too long: whether the first or the last value is the label.
std::size_t unnamed_label(const Table& table, std::size_t first, std::size_t last, int classes) {
  const auto holds_classes = [&](std::size_t column) {
    return column_is(table, column, [&](float value) {
      return value >= 0 && value < static_cast<float>(classes) && value == std::floor(value);
    });
  };
  // Against a corner that is always black, a column of several classes is the label.
  const auto stands_out = [&](std::size_t column, std::size_t other) {
    return !holds_classes(other) ||
           (column_is(table, other, [](float value) { return value == 0; }) &&
            !column_is(table, column, [](float value) { return value <= 1; }));
  };
  if (holds_classes(first) && stands_out(first, last)) return first;
  if (holds_classes(last) && stands_out(last, first)) return last;
  fail(
      "{}: each row has one value more than the model has inputs; if one is the label, add a "
      "header line that names it 'label'",
      table.name);
}

struct Columns {
  std::vector<std::size_t> values;
  std::optional<std::size_t> label;
};

Columns columns_of(const Table& table, const Wanted& wanted) {
  Columns columns;
  for (std::size_t column = 0; column < table.width; ++column) {
    if (column_is(table, column, [](float value) { return std::isnan(value); })) continue;
    columns.values.push_back(column);
  }
  std::vector<std::size_t>& values = columns.values;
  const auto fits = [&] {
    return wanted.role == Wanted::Role::Labels ? values.size() == 1
                                               : is_whole_entry(values.size(), wanted);
  };
  if (!fits() && is_named(table, values.front(), {"", "id", "index", "unnamed: 0"})) {
    values.erase(values.begin());
  }
  const auto named = std::find_if(values.begin(), values.end(), [&](std::size_t column) {
    return is_named(table, column, {"label", "labels", "class", "target"}) ||
           (!fits() && is_named(table, column, {"y"}));
  });
  if (named != values.end()) {
    columns.label = *named;
  } else if (wanted.role == Wanted::Role::Inputs &&
             values.size() == layout_of(wanted.shape).size() + 1) {
    columns.label = unnamed_label(table, values.front(), values.back(), wanted.class_count);
  }
  if (columns.label && wanted.role == Wanted::Role::Labels) return {{*columns.label}};
  if (columns.label) std::erase(values, *columns.label);
  return columns;
}

float filled_cell(const Table& table, std::size_t row, std::size_t column) {
  const float value = table.at(row, column);
  if (std::isnan(value)) {
    fail("{}, line {}, column {}: a value is missing", table.name, table.lines[row], column + 1);
  }
  return value;
}

}  // namespace

Array read_table(DataFile file, const Wanted& wanted) {
  Table table = parse_table(file);
  take_numbered_header(table, wanted);
  const Columns columns = columns_of(table, wanted);
  std::vector<float> values;
  std::vector<std::int64_t> labels;
  values.reserve(table.rows() * columns.values.size());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (const std::size_t column : columns.values) {
      values.push_back(filled_cell(table, row, column));
    }
    if (!columns.label) continue;
    const float label = filled_cell(table, row, *columns.label);
    if (label != std::floor(label) || std::abs(label) > 1e9) {
      fail("{}, line {}: the label {} is no class number", table.name, table.lines[row], label);
    }
    labels.push_back(static_cast<std::int64_t>(label));
  }
  Array array =
      array_of(table.name, {std::ssize(table.lines), std::ssize(columns.values)}, 'f', values);
  array.fractional = table.fractional;
  array.labels = std::move(labels);
  return array;
}

}  // namespace bnn
