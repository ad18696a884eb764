#include <algorithm>

#include "formats/dimacs/read_dimacs.hpp"
#include "formats/proof/check_proof.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace {

// False where the formula is too large to tell.
bool has_small_model(std::string_view cnf) {
  constexpr int kMostVariables = 10;
  bnn::Scanner scanner = bnn::Scanner::of_bytes("cnf", cnf);
  bnn::DimacsReader reader(scanner);
  if (reader.variables() > kMostVariables) return false;
  std::vector<bool> is_model(1U << reader.variables(), true);
  for (std::vector<std::int32_t> clause; reader.next(clause);) {
    for (unsigned bits = 0; bits < is_model.size(); ++bits) {
      const auto holds = [&](int lit) { return (bits >> (std::abs(lit) - 1) & 1) == (lit > 0); };
      if (std::none_of(clause.begin(), clause.end(), holds)) is_model[bits] = false;
    }
  }
  return std::find(is_model.begin(), is_model.end(), true) != is_model.end();
}

}  // namespace

// A formula, '|', and a proof in any of the four formats. What passes must be unsatisfiable.
void bnn::test::fuzz(std::string_view bytes) {
  const std::string_view cnf = bytes.substr(0, bytes.find('|'));
  Scanner formula = Scanner::of_bytes("cnf", cnf);
  Scanner proof = Scanner::of_bytes("proof", bytes.substr(std::min(cnf.size() + 1, bytes.size())));
  StringSink lrat;
  check_proof(formula, proof, {&lrat, bytes.size() % 2 == 0 ? LratStyle::Binary : LratStyle::Text});
  invariant(!has_small_model(cnf));
}
