// The text of a formula on its way out: buffered, counted and hashed.
#pragma once

#include <cstring>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "formats/formula/write_formula.hpp"
#include "formats/stream/digest.hpp"

namespace bnn {

class FormulaText {
 public:
  FormulaText(ByteSink& sink, const FormulaOptions& options);

  FormulaText& operator<<(std::string_view text);
  FormulaText& operator<<(std::int64_t number);
  // In DIMACS, with a blank after it.
  FormulaText& operator<<(Lit lit) {
    make_room();
    end_ = put(end_, lit);
    return *this;
  }

  void clause_line(std::span<const Lit> clause) {
    char* end = end_;
    for (const Lit lit : clause) {
      if (end >= full_) end = flushed(end);
      end = put(end, lit);
    }
    *end++ = '0';
    *end++ = '\n';
    end_ = end;
    ++constraints_written_;
  }
  void end_constraint() { ++constraints_written_; }

  // Say these before the first constraint, for the sake of the progress.
  void set_size(std::int64_t variables, std::int64_t constraints);
  FormulaInfo finish();

 private:
  // Clauses name the same few variables again and again, so their spellings are kept.
  struct Spelling {
    std::int32_t number = 0;
    char text[11];
    std::uint8_t length;
  };
  static constexpr std::size_t kSpellings = 1 << 12;

  char* put(char* end, Lit lit) {
    Spelling& spelling = spellings_[lit.var().number & (kSpellings - 1)];
    if (spelling.number != lit.var().number) spell(spelling, lit.var());
    *end = '-';
    end += lit.negated() ? 1 : 0;
    std::memcpy(end, reinterpret_cast<char*>(&spelling) + offsetof(Spelling, text), 12);
    return end + spelling.length;
  }
  static void spell(Spelling& spelling, Var var);
  void make_room() {
    if (end_ >= full_) end_ = flushed(end_);
  }
  char* flushed(char* end);

  ByteSink& sink_;

  Digest digest_;
  FormulaInfo info_;
  std::int64_t constraints_written_ = 0;
  std::vector<Spelling> spellings_;
  std::vector<char> buffer_;
  char* end_;
  char* full_;  // past this, the buffer has room for just one more number
};

}  // namespace bnn
