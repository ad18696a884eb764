#include "formats/solver_output/solver_output.hpp"
#include "tests/fuzz/fuzz.hpp"

void bnn::test::fuzz(std::string_view bytes) {
  Scanner scanner = Scanner::of_bytes("fuzz.out", bytes);
  const SolverOutput output = read_solver_output(scanner);
  if (output.model) assignment_of(output, 4);
}
