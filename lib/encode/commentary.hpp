// What the clauses of an encoding stand for. Whoever derives them in a proof listens to this, and
// proves every remark before relying on it.
#pragma once

#include <cstdint>
#include <span>

#include "lib/base/types.hpp"
#include "lib/circuit/linear_sum.hpp"

namespace bnn {

class Commentary {
 public:
  virtual ~Commentary() = default;

  // The circuit's next row begins. This is its sum, with the replacements so far.
  virtual void row(const LinearSum& sum) = 0;
  // Later rows read `value` in place of the gate.
  virtual void replaced(Var gate, Lit value) = 0;
  // What follows, until the next row, holds for every value of these variables. None take that
  // back.
  virtual void table(std::span<const Var> support) = 0;
  virtual void implies(Lit premise, Lit conclusion) = 0;
  // The terms add up to something in the range. The row's sum, which holds `scale` times the
  // positive ones, goes on with the negative ones in their place.
  virtual void rewritten(std::span<const Term> terms, Interval range, std::int64_t scale) = 0;
  // The literal, whose clauses have just been added, says that the terms reach the bound.
  virtual void counted(Lit lit, std::span<const Term> terms, std::int64_t bound) = 0;
};

}  // namespace bnn
