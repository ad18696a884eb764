// A circuit's clauses in CaDiCaL, held to the promises that the encoder makes about them.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "lib/encode/encode.hpp"

namespace CaDiCaL {
class Solver;
}

namespace bnn::test {

inline constexpr Encoding kAllEncodings[] = {Encoding::Auto, Encoding::Adder, Encoding::Sequential,
                                             Encoding::Totalizer, Encoding::Sorter};

class ReferenceSolver : public ClauseSink {
 public:
  ReferenceSolver(const Circuit& circuit, Encoding encoding);
  ~ReferenceSolver() override;

  void add(std::span<const Lit> clause) override;
  std::optional<Assignment> solve(const std::vector<Lit>& assumptions = {});
  // Rules out the model's values of these variables.
  void block(const Assignment& model, const std::vector<Var>& variables);

  const FormulaSize& size() const { return size_; }

 private:
  std::unique_ptr<CaDiCaL::Solver> solver_;
  std::int32_t circuit_variables_;
  FormulaSize size_;
};

}  // namespace bnn::test
