#include "formats/stream/scanner.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

#include "formats/stream/input.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

constexpr std::size_t kScannerBuffer = 4 * Scanner::kLongestWord;
constexpr std::size_t kMostDigits = 18;

bool is_blank(int byte) { return byte == ' ' || byte == '\t' || byte == '\r'; }
bool ends_word(char byte) { return is_blank(byte) || byte == '\n'; }

}  // namespace

Scanner::Scanner(std::string name, ByteSource source)
    : name_(std::move(name)), source_(std::move(source)), buffer_(kScannerBuffer) {}

Scanner Scanner::of_file(const std::filesystem::path& path) {
  return {path == "-" ? "standard input" : path.string(),
          [file = std::make_shared<InputFile>(path)](std::span<char> buffer) {
            return file->read(buffer);
          }};
}

Scanner::Scanner(std::string name, std::string_view bytes)
    : name_(std::move(name)), next_(bytes.data()), end_(next_ + bytes.size()), exhausted_(true) {}

Scanner Scanner::of_bytes(std::string name, std::string_view bytes) {
  return {std::move(name), bytes};
}

bool Scanner::refill() {
  if (exhausted_) return false;
  const std::size_t kept = end_ - next_;
  if (kept > 0) std::memmove(buffer_.data(), next_, kept);
  const std::size_t added = source_(std::span(buffer_).subspan(kept));
  next_ = buffer_.data();
  end_ = next_ + kept + added;
  exhausted_ = added == 0;
  return !exhausted_;
}

int Scanner::skip_blanks() {
  while (is_blank(peek())) advance();
  return peek();
}

int Scanner::skip_space() {
  for (; skip_blanks() == '\n'; advance()) ++line_;
  return peek();
}

bool Scanner::skip_line() {
  while (peek() != kEnd) {
    next_ = std::find(next_, end_, '\n');
    if (next_ == end_) continue;
    advance();
    ++line_;
    return true;
  }
  return false;
}

void Scanner::skip_byte_order_mark() {
  if (ahead(3).starts_with("\xEF\xBB\xBF")) advance(3);
}

void Scanner::skip_to_end() {
  while (peek() != kEnd) next_ = end_;
}

std::string_view Scanner::word() {
  skip_blanks();
  std::size_t length = 0;
  for (std::string_view text = ahead(1); length < text.size(); text = ahead(length + 1)) {
    while (length < text.size() && !ends_word(text[length])) ++length;
    if (length < text.size()) break;
    if (length >= kLongestWord) {
      length = kLongestWord;
      break;
    }
  }
  advance(length);
  return {next_ - length, length};
}

std::int64_t Scanner::integer(std::string_view what) {
  const std::string_view text = ahead(kMostDigits + 2);
  const bool negative = text.starts_with('-');
  const std::size_t first = negative ? 1 : 0;
  const std::size_t limit = std::min(text.size(), first + kMostDigits);
  std::size_t position = first;
  std::int64_t value = 0;
  for (; position < limit && text[position] >= '0' && text[position] <= '9'; ++position) {
    value = 10 * value + (text[position] - '0');
  }
  if (position == first || (position < text.size() && !ends_word(text[position]))) {
    if (text.empty()) refuse(fmt::format("expected {}, but the file ends; it is cut off", what));
    refuse(fmt::format("expected {}, found {}", what, quote(word())));
  }
  advance(position);
  return negative ? -value : value;
}

void Scanner::refuse(std::string_view message) const { fail("{}:{}: {}", name_, line_, message); }

std::string quote(std::string_view text) {
  if (text.empty()) return "nothing";
  std::string shown = excerpt(text);
  std::replace_if(
      shown.begin(), shown.end(), [](char byte) { return byte < ' ' || byte > '~'; }, '?');
  return fmt::format("'{}'", shown);
}

}  // namespace bnn
