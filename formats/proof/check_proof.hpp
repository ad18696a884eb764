#pragma once

#include <cstdint>
#include <string>

#include "formats/proof/lrat_writer.hpp"
#include "formats/stream/scanner.hpp"
#include "lib/base/control.hpp"

namespace bnn {

struct CheckOptions {
  ByteSink* lrat = nullptr;  // receives the proof as the checker saw it: DRAT as trimmed LRAT
  LratStyle style = LratStyle::Binary;
};

// Fails unless the DRAT or LRAT proof refutes the DIMACS formula. Gives a few words on its size.
std::string check_proof(Scanner& formula, Scanner& proof, const CheckOptions& options = {});

}  // namespace bnn
