#include "formats/image/table.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "formats/stream/csv.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

std::optional<double> cell_number(const std::string& field) {
  const std::size_t comma = field.find(',');
  if (comma == std::string::npos) return parse_number(trim(field));
  // "1,000" is one or a thousand.
  if (field.size() == comma + 4 && !field.starts_with("0,")) return std::nullopt;
  return parse_number(std::string(field).replace(comma, 1, "."));
}

void DecimalMarks::note(std::string_view field, int line) {
  has_comma_ |= field.find(',') != std::string_view::npos;
  const std::size_t point = field.find('.');
  if (point == std::string_view::npos) return;
  const std::int64_t thousands = std::abs(parse_integer(field.substr(0, point)).value_or(0));
  const bool has_three_digits = field.size() == point + 4 && parse_integer(field.substr(point + 1));
  if (!has_three_digits || thousands == 0 || thousands > 999) {
    has_point_ = true;
  } else if (doubtful_.empty()) {
    doubtful_ = field;
    line_ = line;
  }
}

void DecimalMarks::check(const std::string& name, char separator) const {
  if (doubtful_.empty() || (!has_comma_ && (has_point_ || separator != ';'))) return;
  fail(
      "{0}, line {1}: the point in '{2}' may mark thousands; leave it out, or write {2}0 for a "
      "decimal",
      name, line_, doubtful_);
}

namespace {

using Fields = std::vector<std::string>;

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

// A title or a header is mostly words, or names its columns 0, 1, 2 and so on after a word.
bool is_heading(const Fields& fields) {
  std::vector<double> numbers;
  std::size_t words = 0;
  for (const std::string& field : fields) {
    const auto number = cell_number(field);
    if (number) numbers.push_back(*number);
    if (!number && field.find_first_not_of("0123456789,.") != std::string::npos) ++words;
  }
  if (words > 0 && words >= numbers.size()) return true;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] != numbers[0] + static_cast<double>(i) || numbers[0] > 1) return false;
  }
  return words > 0;
}

// Not "#N/A", which a spreadsheet writes in place of a number.
bool is_comment(const Fields& fields) {
  const std::string& first = fields.front();
  return first.starts_with('#') && !(first.size() > 1 && first[1] >= 'A' && first[1] <= 'Z');
}

// Says whether the row stands above the data. Below a header that names a label, any row with a
// number is data, however many words it has.
bool take_heading(NumberTable& table, const Fields& fields) {
  if (std::any_of(table.header.begin(), table.header.end(), is_label_heading)) {
    return std::none_of(fields.begin(), fields.end(), cell_number);
  }
  if (!is_comment(fields) && !is_heading(fields)) return false;
  table.header.clear();
  for (const std::string& field : fields) {
    table.header.push_back(
        lower_case(trim(csv_text(field.substr(field.starts_with("# ") ? 2 : 0)))));
  }
  return true;
}

void number_truths(Fields& fields) {
  for (std::string& field : fields) {
    const std::string word = lower_case(trim(field));
    if (word == "true" || word == "false") field = word == "true" ? "1" : "0";
  }
}

void add_row(NumberTable& table, const Fields& fields, int line, DecimalMarks& marks) {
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
    if (number && std::abs(*number) <= 1e30) {
      row[column] = static_cast<float>(*number);
      table.fractional |= !whole;
      if (!whole) marks.note(trim(fields[column]), line);
    } else if (!table.first_words.contains(column)) {
      table.first_words[column] = fmt::format(
          "{}, line {}, column {}: found '{}'; write a plain number, such as 1000 or 0.5",
          table.name, line, column + 1, excerpt(fields[column]));
    }
  }
  table.lines.push_back(line);
}

}  // namespace

bool is_label_heading(const std::string& heading) {
  return heading == "label" || heading == "labels" || heading == "class" || heading == "target";
}

NumberTable parse_table(DataFile& file, bool has_truths) {
  NumberTable table{file.name()};
  const char separator = separator_of(file.all());
  CsvReader reader(file.all(), file.name(), separator);
  DecimalMarks marks;
  for (Fields fields; reader.next(fields);) {
    if (has_truths) number_truths(fields);
    if (table.rows() == 0 && take_heading(table, fields)) continue;
    if (!is_comment(fields)) add_row(table, fields, reader.line(), marks);
  }
  marks.check(table.name, separator);
  if (table.rows() == 0) {
    fail("{}: found no numbers; give a PNG, JPEG, PNM, BMP, .npy, IDX or CSV file", table.name);
  }
  while (table.header.size() > table.width && table.header.back().empty()) table.header.pop_back();
  if (table.header.size() != table.width) table.header.clear();  // it was a title
  return table;
}

}  // namespace bnn
