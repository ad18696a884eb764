#include "formats/proof/veripb_reader.hpp"

#include <algorithm>
#include "formats/dimacs/read_dimacs.hpp"
#include "lib/base/control.hpp"

namespace bnn {
namespace {

void expect_words(Scanner& scanner, std::initializer_list<std::string_view> words) {
  for (const std::string_view wanted : words) {
    if (const std::string_view found = scanner.word(); found != wanted)
      scanner.refuse(fmt::format("expected {}, found {}", quote(wanted), quote(found)));
  }
}

bool is_at_line_end(Scanner& scanner) {
  const int next = scanner.skip_blanks();
  return next == '\n' || next == Scanner::kEnd;
}

// Steps over comments too.
bool has_line(Scanner& scanner) {
  while (scanner.skip_space() == '*') scanner.skip_line();
  return scanner.peek() != Scanner::kEnd;
}

std::int64_t read_number(Scanner& scanner, std::string_view what) {
  if (scanner.skip_blanks() == '+') scanner.advance();
  return scanner.integer(what);
}

}  // namespace

VeriPbReader::VeriPbReader(pb::Checker& checker, std::uint32_t formula_variables)
    : checker_(checker), formula_variables_(formula_variables), variables_(formula_variables) {}

pb::Literal VeriPbReader::variable_named(char letter, std::uint32_t number) {
  if (letter == 'x' && number <= formula_variables_) return pb::Literal::of(number);
  proof::SparseTable<std::uint32_t>& names = names_[letter - 'x'];
  if (names[number] == 0) {
    if (variables_ >= INT32_MAX) proof::reject("it has too many variables");
    names.insert(number, ++variables_);
  }
  return pb::Literal::of(names[number]);
}

pb::Literal VeriPbReader::read_literal(Scanner& scanner) {
  const bool negated = scanner.skip_blanks() == '~';
  if (negated) scanner.advance();
  const int letter = scanner.peek();
  if (letter < 'x' || letter > 'z')
    scanner.refuse("expected a variable such as x1, found " + quote(scanner.word()));
  scanner.advance();
  const bool is_padded = scanner.peek() == '0';
  const std::int64_t number = scanner.integer("a variable's number");
  if (is_padded || number < 1 || number > INT32_MAX)
    scanner.refuse("variables are numbered from 1 to 2147483647");
  const pb::Literal variable = variable_named(static_cast<char>(letter), number);
  return negated ? ~variable : variable;
}

const pb::Inequality& VeriPbReader::read_inequality(Scanner& scanner) {
  inequality_.terms.clear();
  inequality_.degree = 0;
  while (scanner.skip_blanks() != '>') {
    const std::int64_t coefficient = read_number(scanner, "a coefficient or '>='");
    inequality_.add(coefficient, read_literal(scanner));
  }
  expect_words(scanner, {">="});
  inequality_.degree = pb::plus(inequality_.degree, read_number(scanner, "a degree"));
  expect_words(scanner, {";"});
  return inequality_;
}

void VeriPbReader::read_formula(Scanner& scanner) try {
  scanner.skip_byte_order_mark();
  while (has_line(scanner)) checker_.require(read_inequality(scanner));
} catch (const proof::InvalidProof& error) {
  scanner.refuse(error.what());
}

// A number is an inequality's, unless `*` or `d` comes next.
void VeriPbReader::read_pol(Scanner& scanner) {
  using Kind = pb::Operation::Kind;
  operations_.clear();
  while (!is_at_line_end(scanner)) {
    const int next = scanner.peek();
    if (next == '+') {
      expect_words(scanner, {"+"});
      operations_.push_back({Kind::Add});
    } else if (next >= 'x') {  // a name, or the ~ before one
      operations_.push_back({Kind::Axiom, read_literal(scanner).code});
    } else {
      const std::int64_t number = scanner.integer("a number, a literal or '+'");
      const int after = scanner.skip_blanks();
      if (after != '*' && after != 'd') {
        operations_.push_back({Kind::Push, resolved(number)});
        continue;
      }
      expect_words(scanner, {after == '*' ? "*" : "d"});
      operations_.push_back({after == '*' ? Kind::Multiply : Kind::Divide, number});
    }
  }
  checker_.pol(operations_);
}

void VeriPbReader::read_step(Scanner& scanner) {
  const std::string_view rule = scanner.word();
  if (rule == "rup") {
    checker_.rup(read_inequality(scanner));
  } else if (rule == "pol") {
    read_pol(scanner);
  } else if (rule == "red") {
    read_inequality(scanner);
    const pb::Literal variable = read_literal(scanner);
    expect_words(scanner, {"->"});
    const std::int64_t value = read_number(scanner, "0 or 1");
    if (variable.negated() || value < 0 || value > 1)
      scanner.refuse("expected a witness such as y1 -> 0");
    checker_.red(inequality_, value == 1 ? variable : ~variable);
  } else if (rule == "del") {
    expect_words(scanner, {"id"});
    for (ids_.clear(); !is_at_line_end(scanner);)
      ids_.push_back(resolved(scanner.integer("an inequality's number")));
    checker_.erase(ids_);
  } else if (rule == "c") {
    checker_.contradiction(resolved(read_number(scanner, "an inequality's number")));
  } else {
    scanner.refuse("expected rup, pol, red, del or c, found " + quote(rule));
  }
  if (!is_at_line_end(scanner)) expect_words(scanner, {""});
}

std::string VeriPbReader::read_proof(Scanner& scanner, Scanner* cnf) try {
  scanner.skip_byte_order_mark();
  expect_words(scanner, {"pseudo-Boolean", "proof", "version", "1.2"});
  has_line(scanner);
  expect_words(scanner, {"f"});
  const pb::Id given = checker_.last_id();
  if (read_number(scanner, "the number of inequalities") != given)
    scanner.refuse(fmt::format("it is for another formula; this one has {} inequalities", given));
  for (std::int64_t lines = 0; has_line(scanner); ++lines) {
    if (lines % 256 == 0) throw_if_stopped();
    read_step(scanner);
  }
  if (cnf != nullptr) {
    expect_clauses(*cnf);
  } else if (!checker_.refuted()) {
    scanner.refuse("it ends without a contradiction; is it cut off?");
  }
  return fmt::format("{} steps from {} inequalities", checker_.last_id() - given, given);
} catch (const proof::InvalidProof& error) {
  scanner.refuse(fmt::format("this step does not hold: {}", error.what()));
}

void VeriPbReader::expect_clauses(Scanner& formula) {
  const std::vector<std::vector<pb::Literal>> derived = checker_.clauses();
  DimacsReader reader(formula);
  std::vector<pb::Literal> literals;
  for (std::vector<std::int32_t> clause; reader.next(clause); literals.clear()) {
    for (const std::int32_t number : clause) {
      const pb::Literal variable = variable_named('y', std::abs(number));
      literals.push_back(number < 0 ? ~variable : variable);
    }
    std::sort(literals.begin(), literals.end());
    if (!std::binary_search(derived.begin(), derived.end(), literals))
      formula.refuse("the proof does not derive this clause");
  }
}

}  // namespace bnn
