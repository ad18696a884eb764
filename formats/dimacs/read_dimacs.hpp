// Reads DIMACS CNF, clause by clause. A file that differs from its header is refused.
#pragma once

#include <cstdint>
#include <vector>

#include "formats/stream/scanner.hpp"

namespace bnn {

inline constexpr std::int32_t kLargestDimacsVariable = (1 << 30) - 1;

class DimacsReader {
 public:
  // Reads up to the end of the header. The scanner must outlive the reader.
  explicit DimacsReader(Scanner& scanner);

  // What the header says; the file has yet to bear it out.
  std::int32_t variables() const { return variables_; }
  std::int64_t clauses() const { return clauses_; }

  // The next clause as written, without its 0: it may be empty or repeat a variable. False at
  // the end of the file.
  bool next(std::vector<std::int32_t>& clause);

 private:
  int skip_comments();

  Scanner& scanner_;
  std::int32_t variables_ = 0;
  std::int64_t clauses_ = 0;
  std::int64_t seen_ = 0;
};

}  // namespace bnn
