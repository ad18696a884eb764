// CSV as RFC 4180 has it, with any line ending.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bnn {

// One record with its newline. Text that a spreadsheet would run as a formula gets a leading
// apostrophe, which csv_text takes off again.
std::string csv_line(const std::vector<std::string>& fields);
std::string csv_text(std::string_view field);

class CsvReader {
 public:
  // With a blank as the separator, any run of blanks and tabs separates. `name` is for messages.
  CsvReader(std::string_view text, std::string name, char separator = ',');

  // The next record that has a field with content; false at the end. Unquoted fields are trimmed.
  bool next(std::vector<std::string>& fields);
  // Where that record starts.
  int line() const { return record_line_; }

 private:
  void skip_blanks();
  void read_quoted(std::string& field);
  void read_field(std::string& field);
  bool ends_record();

  std::string_view rest_;
  std::string name_;
  char separator_;
  int line_ = 1;
  int record_line_ = 0;
};

}  // namespace bnn
