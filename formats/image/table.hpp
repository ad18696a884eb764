// The cells of a CSV file below its titles and header.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/image/array.hpp"

namespace bnn {

struct NumberTable {
  std::string name;
  std::vector<std::string> header;  // in lower case; empty without one
  std::size_t width = 0;
  std::vector<float> cells;  // NaN for one without a number
  std::vector<int> lines;
  std::map<std::size_t, std::string> first_words;  // by column: a message about its first word
  bool fractional = false;

  std::size_t rows() const { return lines.size(); }
  float at(std::size_t row, std::size_t column) const { return cells[row * width + column]; }
};

// It has at least one row. With `has_truths`, True and False are 1 and 0.
NumberTable parse_table(DataFile& file, bool has_truths);

// A cell with a decimal point or comma.
std::optional<double> cell_number(const std::string& field);

// "62.339" is 62339 where decimals have commas, as they mostly do between semicolons.
class DecimalMarks {
 public:
  // Of a cell that was read as a number.
  void note(std::string_view field, int line);
  // Refuses such a cell unless the file shows that its point is a decimal one.
  void check(const std::string& name, char separator) const;

 private:
  bool has_comma_ = false, has_point_ = false;
  std::string doubtful_;
  int line_ = 0;
};

bool is_label_heading(const std::string& heading);

}  // namespace bnn
