// A binary step is 'a' or 'd' and one list of numbers; an LRAT addition has its clause's number
// first, and the hints as a second list. A number n is 2|n| + sign in base 128, low digits first,
// and a zero byte ends a list.
#include "formats/proof/read_proof.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>

namespace bnn {
namespace {

using Numbers = std::vector<std::int32_t>;

constexpr std::size_t kLongestVarint = 5;
constexpr std::int64_t kLargestNumber = std::numeric_limits<std::int32_t>::max();

[[noreturn]] void refuse_binary(const Scanner& scanner, std::string_view fault) {
  fail("{}: {}; the binary proof is cut off or damaged", scanner.name(), fault);
}

// Up to the end of the window or of the list; true for the latter.
bool decode_numbers(Scanner& scanner, std::string_view window, Numbers& numbers) {
  const auto* const start = reinterpret_cast<const unsigned char*>(window.data());
  const unsigned char* const end = start + window.size();
  const unsigned char* next = start;
  do {
    std::uint64_t value = 0;
    for (unsigned shift = 0, more = 1; more != 0; shift += 7) {
      if (next == end) refuse_binary(scanner, "it ends within a step");
      if (shift == 7 * kLongestVarint) refuse_binary(scanner, "a number is too large");
      if (shift > 0 && *next == 0) refuse_binary(scanner, "a number ends in a zero byte");
      value |= std::uint64_t{*next & 127U} << shift;
      more = *next++ & 128;
    }
    if (value < 2 || value / 2 > kLargestNumber) {
      if (value != 0) refuse_binary(scanner, "a number is out of range");
      scanner.advance(next - start);
      return true;
    }
    const auto magnitude = static_cast<std::int32_t>(value / 2);
    numbers.push_back(value % 2 == 0 ? magnitude : -magnitude);
  } while (end - next > kLongestVarint);
  scanner.advance(next - start);
  return false;
}

int skip_proof_comments(Scanner& scanner) {
  while (scanner.skip_space() == 'c') scanner.skip_line();
  return scanner.peek();
}

std::int32_t text_number(Scanner& scanner) {
  scanner.skip_space();
  const std::int64_t number = scanner.integer("a number");
  if (std::abs(number) > kLargestNumber) scanner.refuse("a number is over the limit of 2^31 - 1");
  return static_cast<std::int32_t>(number);
}

void read_list(Scanner& scanner, bool binary, Numbers& numbers) {
  numbers.clear();
  if (binary) {
    while (!decode_numbers(scanner, scanner.ahead(kLongestVarint + 1), numbers)) {
    }
  } else {
    while (const std::int32_t number = text_number(scanner)) numbers.push_back(number);
  }
}

bool has_next_step(Scanner& scanner, bool binary) {
  return (binary ? scanner.peek() : skip_proof_comments(scanner)) != Scanner::kEnd;
}

bool take_deletion_mark(Scanner& scanner, bool binary) {
  const int mark = binary ? scanner.peek() : scanner.skip_blanks();
  if (binary && mark != 'a' && mark != 'd')
    refuse_binary(scanner, "a step starts with no 'a' or 'd'");
  if (binary || mark == 'd') scanner.advance();
  return mark == 'd';
}

bool is_binary_proof(std::string_view start) {
  const auto is_text = [](char byte) {
    return (byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\r' || byte == '\t';
  };
  const std::string_view line = start.substr(0, start.find("\nc"));  // comments may hold anything
  return start.starts_with('a') ||
         (start.starts_with('d') && (start.find('\0') != std::string_view::npos ||
                                     !std::all_of(line.begin(), line.end(), is_text)));
}

// In DRAT, 'a' or 'd' follows every list. In LRAT, that is chance; and where it happens all along,
// the additions still start with new clause numbers, and nothing in a deletion is negative.
bool is_binary_lrat(std::string_view start, std::int64_t formula_clauses) {
  bool fits_lrat = true;
  while (!start.empty()) {
    if (start.front() != 'a' && start.front() != 'd') return true;
    const std::string_view list = start.substr(1, start.find('\0') - 1);
    std::uint64_t value = 0;
    unsigned shift = 0;
    if (start.front() == 'a' && list.empty() && start.size() > 1) fits_lrat = false;
    for (const char byte : list) {
      value |= std::uint64_t{byte & 127U} << shift;
      shift = std::min(shift + 7, 56U);
      if ((byte & 128) != 0) continue;
      fits_lrat =
          fits_lrat && value % 2 == 0 && (start.front() == 'd' || value / 2 > formula_clauses);
      if (start.front() == 'a') break;
      value = shift = 0;
    }
    start.remove_prefix(std::min(start.size(), list.size() + 2));
  }
  return fits_lrat;
}

// An LRAT line is "N d ..." or goes on after its first 0.
bool is_text_lrat(std::string_view start) {
  Scanner line = Scanner::of_bytes("", start.substr(0, start.find('\n')));
  std::string_view word = line.word();
  if (word == "d" || word == "0") return false;
  do {
    word = line.word();
  } while (!word.empty() && word != "0" && word != "d");
  return word == "d" || !line.word().empty();
}

}  // namespace

ProofFormat detect_proof_format(Scanner& scanner, std::int64_t formula_clauses) {
  const auto start = [&] {
    return scanner.ahead(Scanner::kLongestWord).substr(0, Scanner::kLongestWord);
  };
  if (is_binary_proof(start())) return {is_binary_lrat(start(), formula_clauses), true};
  scanner.skip_byte_order_mark();
  skip_proof_comments(scanner);
  return {is_text_lrat(start()), false};
}

void read_lrat(Scanner& scanner, bool binary, proof::LratSink& sink) {
  Numbers lemma, hints;
  std::int32_t last_id = 0;
  while (has_next_step(scanner, binary)) {
    std::int32_t id = binary ? last_id : text_number(scanner);
    const bool deletes = take_deletion_mark(scanner, binary);
    read_list(scanner, binary, deletes ? hints : lemma);
    proof::Literals literals = lemma;
    if (binary && !deletes) {
      if (lemma.empty()) refuse_binary(scanner, "a clause has no number");
      id = lemma.front();
      literals = literals.subspan(1);
    }
    if (id < last_id || (id == last_id && !deletes)) {
      proof::reject("step {} comes after step {}; numbers must rise", id, last_id);
    }
    last_id = id;
    if (deletes) {
      sink.erase(hints);
    } else {
      read_list(scanner, binary, hints);
      sink.derive(id, literals, hints);
    }
  }
}

void read_drat(Scanner& scanner, bool binary, proof::DratTrimmer& trimmer) {
  Numbers clause;
  while (has_next_step(scanner, binary)) {
    const bool deletes = take_deletion_mark(scanner, binary);
    read_list(scanner, binary, clause);
    if (deletes) {
      trimmer.erase(clause);
    } else {
      trimmer.add_lemma(clause);
    }
  }
}

}  // namespace bnn
