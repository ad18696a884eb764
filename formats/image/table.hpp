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

// It has at least one row.
NumberTable parse_table(DataFile& file);

// A cell with a decimal point or comma.
std::optional<double> cell_number(const std::string& field);

bool is_label_heading(const std::string& heading);

}  // namespace bnn
