#pragma once

#include <string_view>

#include "formats/proof/veripb_reader.hpp"

namespace bnn::test {

// Fails unless the proof refutes the formula or, given a CNF, derives that.
inline void check_texts(std::string_view opb, std::string_view steps, std::string_view cnf = {}) {
  Scanner formula = Scanner::of_bytes("opb", opb), proof = Scanner::of_bytes("proof", steps);
  Scanner clauses = Scanner::of_bytes("cnf", cnf);
  pb::Checker checker;
  VeriPbReader reader(checker);
  reader.read_formula(formula);
  reader.read_proof(proof, cnf.empty() ? nullptr : &clauses);
}

}  // namespace bnn::test
