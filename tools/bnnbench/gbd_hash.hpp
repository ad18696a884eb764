#pragma once

#include <string>

#include "formats/stream/digest.hpp"

namespace bnn {

// The Global Benchmark Database's name for a CNF: the MD5 of its clauses' tokens, joined by single
// blanks. It takes DIMACS as we write it, with single blanks and one clause on each line, and
// passes the text on.
class GbdHash : public ByteSink {
 public:
  explicit GbdHash(ByteSink& next) : next_(next) {}

  void write(std::string_view bytes) override;
  std::string finish() { return digest_.finish(); }

 private:
  ByteSink& next_;
  Digest digest_{Digest::Kind::Md5};
  bool in_header_ = true;
  bool in_header_line_ = false;
  bool owes_blank_ = false;  // the last line's end counts only if more follows
};

}  // namespace bnn
