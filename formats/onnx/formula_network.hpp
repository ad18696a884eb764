#pragma once

#include <string>

#include "formats/stream/scanner.hpp"

namespace bnn {

inline constexpr int kMostReducedClauses = 1 << 21;  // and variables
inline constexpr int kMostReducedLiterals = 1 << 23;

// The bytes of an ONNX network with one input bit for each variable of a DIMACS formula. Its
// single output is positive exactly on the formula's models.
std::string formula_network(Scanner& formula);

}  // namespace bnn
