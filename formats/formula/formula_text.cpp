#include "formats/formula/formula_text.hpp"

#include <charconv>

#include "lib/base/control.hpp"

namespace bnn {
namespace {

constexpr std::size_t kBufferBytes = 1 << 17;
constexpr std::size_t kNumberBytes = 32;

}  // namespace

FormulaText::FormulaText(ByteSink& sink, const FormulaOptions& options)
    : sink_(sink),

      info_{options.format, options.encoding},
      spellings_(kSpellings),
      buffer_(kBufferBytes + kNumberBytes),
      end_(buffer_.data()),
      full_(buffer_.data() + kBufferBytes) {}

FormulaText& FormulaText::operator<<(std::string_view text) {
  for (const char letter : text) {
    make_room();
    *end_++ = letter;
  }
  return *this;
}

FormulaText& FormulaText::operator<<(std::int64_t number) {
  make_room();
  end_ = std::to_chars(end_, end_ + kNumberBytes, number).ptr;
  return *this;
}

void FormulaText::spell(Spelling& spelling, Var var) {
  char* end =
      std::to_chars(spelling.text, spelling.text + sizeof spelling.text - 1, var.number).ptr;
  *end++ = ' ';
  spelling.number = var.number;
  spelling.length = static_cast<std::uint8_t>(end - spelling.text);
}

char* FormulaText::flushed(char* end) {
  const std::string_view bytes(buffer_.data(), end - buffer_.data());
  sink_.write(bytes);
  digest_.write(bytes);
  info_.bytes += bytes.size();
  if (info_.constraints > 0)
    report_progress(static_cast<double>(constraints_written_) / info_.constraints);
  return buffer_.data();
}

void FormulaText::set_size(std::int64_t variables, std::int64_t constraints) {
  info_.variables = variables;
  info_.constraints = constraints;
}

FormulaInfo FormulaText::finish() {
  end_ = flushed(end_);
  info_.sha256 = digest_.finish();
  return info_;
}

}  // namespace bnn
