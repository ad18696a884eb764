// Hidden gates as functions of the cut. Interval bounds let a gate's operands vary independently;
// a table over what they depend on does not. Tables are local and never reach an output: going on
// would be solving the query.
#pragma once

#include <map>
#include <vector>

#include "lib/circuit/linear_sum.hpp"
#include "lib/encode/shape.hpp"
#include "lib/encode/truth_table.hpp"

namespace bnn {

// Terms, and the variables of the cut that they depend on, ascending.
struct TermGroup {
  std::vector<Term> terms;
  Support support;
};

class Cones {
 public:
  Cones(const Circuit& circuit, const CircuitShape& shape);

  // Takes in the next gate, with a bound in 1..total. Gives its support if it has a table.
  const Support* add(Var out, const LinearSum& sum, std::int64_t bound);

  // Sorts the terms into groups that depend on at most `widest` variables, or stand alone. Groups
  // with like supports come next to each other.
  std::vector<TermGroup> group(const std::vector<Term>& terms, std::size_t widest) const;

  const TruthTable& table(Var gate, const Support& support);
  TruthTable table(const std::vector<Term>& terms, std::int64_t bound, const Support& support);

 private:
  struct Cone {
    Support support;  // empty where there is no table
    std::vector<Term> terms;
    std::int64_t bound = 0;
    std::int64_t size = 0;  // in terms, as a tree
  };

  const Cone& cone(const Term& term) const { return cones_[term.lit.var().number]; }

  const CircuitShape& shape_;
  std::vector<Cone> cones_;  // by variable number
  // Neighbouring gates mostly have one support, so the last one's tables are kept.
  Support support_;
  std::map<Var, TruthTable> tables_;
  std::int64_t work_ = 0;
};

}  // namespace bnn
