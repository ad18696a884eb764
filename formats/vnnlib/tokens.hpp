#pragma once

#include <string>
#include <string_view>

#include "lib/base/error.hpp"

namespace bnn {

// The parentheses and words of an S-expression, with one token of look-ahead. Square brackets
// stay within their word, blanks and all.
class VnnlibTokens {
 public:
  VnnlibTokens(std::string_view text, std::string name);

  bool at_end() const { return next_.empty(); }
  // Takes the next token if it is this parenthesis.
  bool accept(char parenthesis);
  void expect(char parenthesis);
  std::string_view word();
  // Passes over the rest of the list, and its closing parenthesis.
  void skip_list();
  // Of the last token taken.
  int line() const { return line_; }

  template <typename... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) const {
    fail("{}, line {}: {}", name_, line_, fmt::format(message, std::forward<Args>(args)...));
  }

 private:
  std::string_view take();
  [[noreturn]] void refuse_next(std::string_view expected);

  std::string_view rest_, next_;
  std::string name_;
  int line_ = 1, next_line_ = 1, depth_ = 0;
};

}  // namespace bnn
