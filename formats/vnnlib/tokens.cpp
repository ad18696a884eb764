#include "formats/vnnlib/tokens.hpp"

#include <algorithm>

#include "formats/stream/text.hpp"

namespace bnn {

namespace {

constexpr int kDeepestNesting = 200;

bool is_space(char letter) { return static_cast<unsigned char>(letter) <= ' '; }
bool is_parenthesis(char letter) { return letter == '(' || letter == ')'; }

std::size_t token_length(std::string_view text) {
  if (text.empty()) return 0;
  if (is_parenthesis(text[0])) return 1;
  if (text[0] == '"') return std::min(text.find('"', 1), text.size() - 1) + 1;
  bool in_brackets = false;
  for (std::size_t length = 0; length < text.size(); ++length) {
    const char letter = text[length];
    if (letter == '[' || letter == ']') in_brackets = letter == '[';
    if (letter > ')' && letter != ';') continue;
    if (in_brackets && (letter == ' ' || letter == '\t')) continue;
    if (is_space(letter) || is_parenthesis(letter) || letter == ';') return length;
  }
  return text.size();
}

}  // namespace

VnnlibTokens::VnnlibTokens(std::string_view text, std::string name)
    : rest_(plain_text(text, name)), name_(std::move(name)) {
  take();
}

std::string_view VnnlibTokens::take() {
  const std::string_view taken = next_;
  line_ = next_line_;
  bool in_comment = false;
  std::size_t skipped = 0;
  for (; skipped < rest_.size(); ++skipped) {
    const char letter = rest_[skipped];
    if (letter == '\n' || (letter == '\r' && rest_.substr(skipped + 1, 1) != "\n")) {
      ++next_line_;
      in_comment = false;
    }
    in_comment |= letter == ';';
    if (!in_comment && !is_space(letter)) break;
  }
  rest_.remove_prefix(skipped);
  next_ = rest_.substr(0, token_length(rest_));
  rest_.remove_prefix(next_.size());
  return taken;
}

void VnnlibTokens::refuse_next(std::string_view expected) {
  if (at_end()) refuse("expected {}, but the file ends; it may be cut off", expected);
  const std::string_view found = take();
  refuse("expected {}, but found '{}'", expected, excerpt(found));
}

bool VnnlibTokens::accept(char parenthesis) {
  if (at_end() || next_.front() != parenthesis) return false;
  take();
  depth_ += parenthesis == '(' ? 1 : -1;
  if (depth_ > kDeepestNesting) refuse("nested deeper than the limit of {}", kDeepestNesting);
  return true;
}

void VnnlibTokens::expect(char parenthesis) {
  if (!accept(parenthesis)) refuse_next(fmt::format("'{}'", parenthesis));
}

std::string_view VnnlibTokens::word() {
  if (at_end() || is_parenthesis(next_.front())) refuse_next("a name or a number");
  return take();
}

void VnnlibTokens::skip_list() {
  for (const int depth = depth_; depth_ >= depth;) {
    if (!accept('(') && !accept(')')) word();
  }
}

}  // namespace bnn
