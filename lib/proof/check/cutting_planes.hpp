// The steps of a cutting-planes proof: those rules of VeriPB (Gocht and Nordström 2021) that we
// write. The formula's inequalities are numbered from 1, and each step adds the next number.
#pragma once

#include <cstdint>
#include <span>

#include "lib/proof/check/inequality.hpp"

namespace bnn::pb {

using Id = std::int64_t;

// One word of a `pol` step, which is in reverse Polish notation.
struct Operation {
  enum class Kind {
    Push,      // the inequality with this number
    Axiom,     // literal >= 0, for the literal with this code
    Add,       // the top two
    Multiply,  // the top one by this
    Divide,
  };
  Kind kind = Kind::Push;
  std::int64_t number = 0;
};

class FormulaSink {
 public:
  virtual ~FormulaSink() = default;
  virtual void require(const Inequality& inequality) = 0;
};

class StepSink {
 public:
  virtual ~StepSink() = default;
  // Its negation propagates to a conflict.
  virtual void rup(const Inequality& inequality) = 0;
  // Where it fails, making the witness true satisfies it and spoils nothing else.
  virtual void red(const Inequality& inequality, Literal witness) = 0;
  virtual void pol(std::span<const Operation> operations) = 0;
  virtual void erase(std::span<const Id> ids) = 0;
  virtual void contradiction(Id id) = 0;
};

}  // namespace bnn::pb
