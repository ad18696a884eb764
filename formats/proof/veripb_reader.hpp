// Reads the part of OPB and of VeriPB's proof format that we write, into the checker.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "formats/stream/scanner.hpp"
#include "lib/proof/check/cutting_planes_checker.hpp"

namespace bnn {

class VeriPbReader {
 public:
  // The checker may hold a formula already, on the variables x1 up to this one.
  explicit VeriPbReader(pb::Checker& checker, std::uint32_t formula_variables = 0);

  void read_formula(Scanner& scanner);
  // Fails at the first step that does not hold. The proof must end in a contradiction or, given a
  // CNF, leave each of its clauses, with yN for variable N. Gives a few words on the proof's size.
  std::string read_proof(Scanner& scanner, Scanner* cnf = nullptr);

 private:
  pb::Literal variable_named(char letter, std::uint32_t number);
  pb::Literal read_literal(Scanner& scanner);
  const pb::Inequality& read_inequality(Scanner& scanner);
  pb::Id resolved(std::int64_t id) const { return id < 0 ? checker_.last_id() + 1 + id : id; }
  void read_pol(Scanner& scanner);
  void read_step(Scanner& scanner);
  void expect_clauses(Scanner& formula);

  pb::Checker& checker_;
  std::uint32_t formula_variables_, variables_;
  std::array<proof::SparseTable<std::uint32_t>, 3> names_;  // x, y and z
  pb::Inequality inequality_;
  std::vector<pb::Operation> operations_;
  std::vector<pb::Id> ids_;
};

}  // namespace bnn
