#include <algorithm>

#include "formats/proof/veripb_reader.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace {

// False where the formula is too large to tell.
bool has_small_solution(const bnn::pb::Checker& formula) {
  constexpr std::uint32_t kMostVariables = 8;
  std::vector<bool> is_solution(2U << kMostVariables, true);
  for (bnn::pb::Id id = 1; id <= formula.last_id(); ++id) {
    for (unsigned bits = 0; bits < is_solution.size(); ++bits) {
      std::int64_t sum = 0;
      for (const auto& [weight, literal] : formula.at(id).terms) {
        if (literal.variable() > kMostVariables) return false;
        sum += (bits >> literal.variable() & 1) != literal.negated() ? weight : 0;
      }
      if (sum < formula.at(id).degree) is_solution[bits] = false;
    }
  }
  return std::find(is_solution.begin(), is_solution.end(), true) != is_solution.end();
}

}  // namespace

// Inequalities, '|', a proof, and perhaps '|' and a CNF. What is refuted must have no solution.
void bnn::test::fuzz(std::string_view bytes) {
  const auto next_part = [&] {
    const std::string_view part = bytes.substr(0, bytes.find('|'));
    bytes.remove_prefix(std::min(part.size() + 1, bytes.size()));
    return part;
  };
  const std::string_view opb = next_part();
  Scanner formula = Scanner::of_bytes("opb", opb), proof = Scanner::of_bytes("proof", next_part());
  Scanner cnf = Scanner::of_bytes("cnf", bytes);
  pb::Checker checker;
  VeriPbReader reader(checker);
  reader.read_formula(formula);
  reader.read_proof(proof, bytes.empty() ? nullptr : &cnf);
  if (!checker.refuted()) return;
  pb::Checker untouched;
  Scanner again = Scanner::of_bytes("opb", opb);
  VeriPbReader(untouched).read_formula(again);
  invariant(!has_small_solution(untouched));
}
