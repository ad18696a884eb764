#include "formats/dimacs/read_dimacs.hpp"

#include <fmt/core.h>

#include <cstdlib>

namespace bnn {

DimacsReader::DimacsReader(Scanner& scanner) : scanner_(scanner) {
  scanner_.skip_byte_order_mark();
  skip_comments();
  for (const std::string_view expected : {"p", "cnf"}) {
    const std::string_view found = scanner_.word();
    if (found == expected) continue;
    scanner_.refuse(
        fmt::format("expected the header 'p cnf VARIABLES CLAUSES', found {}", quote(found)));
  }
  scanner_.skip_blanks();
  const std::int64_t variables = scanner_.integer("the number of variables");
  scanner_.skip_blanks();
  clauses_ = scanner_.integer("the number of clauses");
  if (variables < 0 || clauses_ < 0) scanner_.refuse("the header has a negative count");
  if (variables > kLargestDimacsVariable) {
    scanner_.refuse(fmt::format("{} variables are more than the limit of {}", variables,
                                kLargestDimacsVariable));
  }
  variables_ = static_cast<std::int32_t>(variables);
  if (const std::string_view rest = scanner_.word(); !rest.empty()) {
    scanner_.refuse(fmt::format("expected the end of the header, found {}", quote(rest)));
  }
}

int DimacsReader::skip_comments() {
  while (scanner_.skip_space() == 'c') scanner_.skip_line();
  return scanner_.peek();
}

bool DimacsReader::next(std::vector<std::int32_t>& clause) {
  clause.clear();
  if (seen_ == clauses_) {
    // SATLIB's files close with a line "%" and a stray 0.
    if (skip_comments() == '%') scanner_.skip_to_end();
    if (scanner_.peek() == Scanner::kEnd) return false;
    scanner_.refuse(fmt::format("the file goes on after the header's {} clauses", clauses_));
  }
  while (skip_comments() != Scanner::kEnd) {
    const std::int64_t literal = scanner_.integer("a literal");
    if (literal == 0) {
      ++seen_;
      return true;
    }
    if (std::abs(literal) > variables_) {
      scanner_.refuse(
          fmt::format("literal {} is past the header's {} variables", literal, variables_));
    }
    clause.push_back(static_cast<std::int32_t>(literal));
  }
  scanner_.refuse(fmt::format("the file ends after {} of the header's {} clauses{}", seen_,
                              clauses_, clause.empty() ? "" : ", in a clause without its 0"));
}

}  // namespace bnn
