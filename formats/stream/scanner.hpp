// A buffered cursor over a stream of bytes, for formulas, proofs and solvers' output.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bnn {

// Fills the start of the buffer and says how much; 0 at the end.
using ByteSource = std::function<std::size_t(std::span<char>)>;

class Scanner {
 public:
  static constexpr int kEnd = -1;
  static constexpr std::size_t kLongestWord = 1 << 16;

  // The name stands in messages.
  Scanner(std::string name, ByteSource source);
  // "-" is standard input; compressed files are unpacked.
  static Scanner of_file(const std::filesystem::path& path);
  // The bytes must outlive the scanner.
  static Scanner of_bytes(std::string name, std::string_view bytes);

  const std::string& name() const { return name_; }

  int peek() { return next_ < end_ || refill() ? static_cast<unsigned char>(*next_) : kEnd; }
  // Steps over bytes that peek() or ahead() has shown.
  void advance(std::size_t count = 1) { next_ += count; }
  // All buffered bytes: at least `wanted` (up to kLongestWord), unless the stream ends first.
  std::string_view ahead(std::size_t wanted) {
    while (static_cast<std::size_t>(end_ - next_) < wanted && refill()) {
    }
    return {next_, static_cast<std::size_t>(end_ - next_)};
  }

  // These two return the byte that they stop at. Blanks do not include line ends; space does.
  int skip_blanks();
  int skip_space();
  // Says whether the line had its end.
  bool skip_line();
  void skip_byte_order_mark();
  // For a reader that has all it needs: damage to a packed file shows only at its end.
  void skip_to_end();
  // The next word of this line, or "" at its end. It is valid until the next call.
  std::string_view word();
  // The integer at the cursor, of at most 18 digits. `what` names it in the error.
  std::int64_t integer(std::string_view what);

  // Fails with the name and line before the message.
  [[noreturn]] void refuse(std::string_view message) const;

 private:
  Scanner(std::string name, std::string_view bytes);

  bool refill();

  std::string name_;
  ByteSource source_;
  std::vector<char> buffer_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  std::int64_t line_ = 1;
  bool exhausted_ = false;
};

// A short, printable quotation of foreign text, for messages.
std::string quote(std::string_view text);

}  // namespace bnn
