#include "formats/stream/csv.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

std::string csv_line(const std::vector<std::string>& fields) {
  std::vector<std::string> written;
  for (const std::string& field : fields) {
    const bool formula = field.find_first_of("=+-@\t\r'") == 0 && !parse_number(field);
    const bool quoted =
        field.find_first_of(",;\"\r\n") != std::string::npos || trim(field) != field;
    const std::string text = (formula ? "'" : "") + boost::replace_all_copy(field, "\"", "\"\"");
    written.push_back(quoted ? '"' + text + '"' : text);
  }
  return join(written, ",") + "\n";
}

std::string csv_text(std::string_view field) {
  return std::string(field.substr(field.starts_with('\'') ? 1 : 0));
}

CsvReader::CsvReader(std::string_view text, std::string name, char separator)
    : rest_(plain_text(text, name)), name_(std::move(name)), separator_(separator) {}

bool CsvReader::next(std::vector<std::string>& fields) {
  while (!rest_.empty()) {
    record_line_ = line_;
    fields.clear();
    do {
      read_field(fields.emplace_back());
    } while (!ends_record());
    const auto has_content = [](const std::string& field) { return !field.empty(); };
    if (std::any_of(fields.begin(), fields.end(), has_content)) return true;
  }
  return false;
}

void CsvReader::skip_blanks() {
  while (rest_.starts_with(' ') || (rest_.starts_with('\t') && separator_ != '\t')) {
    rest_.remove_prefix(1);
  }
}

void CsvReader::read_quoted(std::string& field) {
  while (true) {
    const std::size_t end = rest_.find('"', 1);
    if (end == std::string_view::npos) {
      fail("{}, line {}: a quote is opened and never closed", name_, line_);
    }
    field += rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    if (!rest_.starts_with('"')) break;
    field += '"';
  }
  line_ += static_cast<int>(std::count(field.begin(), field.end(), '\n'));
}

void CsvReader::read_field(std::string& field) {
  skip_blanks();
  if (rest_.starts_with('"')) read_quoted(field);
  const auto end = std::find_if(rest_.begin(), rest_.end(), [this](char letter) {
    return letter == separator_ || letter == '\n' || letter == '\r' ||
           (separator_ == ' ' && letter == '\t');
  });
  const std::size_t length = end - rest_.begin();
  field += trim(rest_.substr(0, length));
  rest_.remove_prefix(length);
}

// Steps over what follows a field.
bool CsvReader::ends_record() {
  if (separator_ == ' ') skip_blanks();
  if (rest_.empty()) return true;
  const bool newline = rest_.front() == '\n' || rest_.front() == '\r';
  if (newline || separator_ != ' ') rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
  if (newline) ++line_;
  return newline;
}

}  // namespace bnn
