// Numbers in a CSV file: one input per row, or one input as a grid. Titles, a header, a column of
// row numbers and a column of labels are recognised; where they could as well be data, the file is
// refused, because a shifted input would give a verdict on another image.
#include <algorithm>
#include <cmath>
#include <optional>

#include "formats/image/layout.hpp"
#include "formats/image/table.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

template <typename Test>
bool column_is(const NumberTable& table, std::size_t column, Test test) {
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
void take_numbered_header(NumberTable& table, const Wanted& wanted) {
  constexpr std::size_t kSureWidth = 8;
  if (!table.header.empty() || !table.first_words.empty() || table.rows() < 2) return;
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

bool is_named(const NumberTable& table, std::size_t column,
              std::initializer_list<const char*> names) {
  return !table.header.empty() &&
         std::find(names.begin(), names.end(), table.header[column]) != names.end();
}

// Of rows that are one value too long: whether the first or the last value is the label.
std::size_t unnamed_label(const NumberTable& table, std::size_t first, std::size_t last,
                          int classes) {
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

// A named column of words alone, such as file names, is a note. Words elsewhere are faults.
std::vector<std::size_t> number_columns(const NumberTable& table) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < table.width; ++column) {
    const bool has_numbers =
        !column_is(table, column, [](float value) { return std::isnan(value); });
    const auto word = table.first_words.find(column);
    if (word != table.first_words.end() &&
        (has_numbers || table.header.empty() || is_label_heading(table.header[column]))) {
      fail("{}", word->second);
    }
    if (has_numbers) columns.push_back(column);
  }
  return columns;
}

// Sorting columns by their names puts p10 before p2.
void refuse_disorder(const NumberTable& table, const std::vector<std::size_t>& columns) {
  const auto stem_and_number = [&](std::size_t column) {
    const std::string_view name = table.header[column];
    const std::size_t digits = name.find_last_not_of("0123456789") + 1;
    return std::pair(name.substr(0, digits), parse_integer(name.substr(digits)));
  };
  for (std::size_t i = 1; i < columns.size() && !table.header.empty(); ++i) {
    const auto before = stem_and_number(columns[i - 1]), after = stem_and_number(columns[i]);
    if (before.first != after.first || !after.second || before.second <= after.second) continue;
    fail(
        "{}: the column '{}' comes before '{}'; put the columns in the order of the model's inputs",
        table.name, excerpt(table.header[columns[i - 1]]), excerpt(table.header[columns[i]]));
  }
}

// Other columns are passed over, whatever they hold.
Columns named_columns(const NumberTable& table, const Wanted& wanted) {
  const std::vector<std::string>& header = table.header;
  const auto column_at = [&](auto place) {
    const std::size_t column = place - header.begin();
    if (table.first_words.contains(column)) fail("{}", table.first_words.at(column));
    if (std::ranges::count(header, *place) > 1)
      fail("{}: two columns are named '{}'; keep one", table.name, excerpt(*place));
    return column;
  };
  Columns columns;
  for (const std::string& name : wanted.names) {
    const auto found = std::ranges::find(header, lower_case(name));
    if (found == header.end())
      fail("{}: its header has no column for the feature '{}'{}", table.name, excerpt(name),
           suggestion(lower_case(name), header));
    columns.values.push_back(column_at(found));
  }
  for (auto heading = header.begin();
       heading != header.end() && wanted.with_labels && !columns.label; ++heading) {
    const bool is_feature = std::ranges::count(columns.values, heading - header.begin()) > 0;
    if (!is_feature && (is_label_heading(*heading) || *heading == "y"))
      columns.label = column_at(heading);
  }
  return columns;
}

Columns columns_of(const NumberTable& table, const Wanted& wanted) {
  const bool wants_labels = wanted.role == Wanted::Role::Labels;
  Columns columns{number_columns(table)};
  std::vector<std::size_t>& values = columns.values;
  const auto has_spare = [&] { return wants_labels || !is_whole_entry(values.size(), wanted); };
  if (!values.empty() && has_spare() &&
      is_named(table, values.front(), {"", "id", "index", "unnamed: 0"})) {
    values.erase(values.begin());
  }
  const auto named = std::find_if(values.begin(), values.end(), [&](std::size_t column) {
    return (!table.header.empty() && is_label_heading(table.header[column])) ||
           (has_spare() && is_named(table, column, {"y"}));
  });
  if (named != values.end()) {
    columns.label = *named;
  } else if (wanted.role == Wanted::Role::Inputs &&
             values.size() == layout_of(wanted.shape).size() + 1) {
    columns.label = unnamed_label(table, values.front(), values.back(), wanted.class_count);
  }
  if (columns.label && wants_labels) return {{*columns.label}};
  if (columns.label) std::erase(values, *columns.label);
  if (values.empty())
    fail("{}: no column holds {}", table.name, wants_labels ? "labels" : "values");
  refuse_disorder(table, values);
  return columns;
}

float filled_cell(const NumberTable& table, std::size_t row, std::size_t column) {
  const float value = table.at(row, column);
  if (std::isnan(value)) {
    fail("{}, line {}, column {}: a value is missing", table.name, table.lines[row], column + 1);
  }
  return value;
}

}  // namespace

Array read_table(DataFile file, const Wanted& wanted) {
  NumberTable table = parse_table(file, !wanted.names.empty());
  const bool by_name = !wanted.names.empty() && !table.header.empty();
  take_numbered_header(table, wanted);
  const Columns columns = by_name ? named_columns(table, wanted) : columns_of(table, wanted);
  std::vector<float> values;
  std::vector<std::int64_t> labels;
  values.reserve(table.rows() * columns.values.size());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (const std::size_t column : columns.values) {
      values.push_back(filled_cell(table, row, column));
    }
    if (!columns.label || !wanted.with_labels) continue;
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
  array.lines = table.lines;
  for (const std::size_t column : columns.values) {
    if (!table.header.empty()) array.columns.push_back(table.header[column]);
  }
  return array;
}

}  // namespace bnn
