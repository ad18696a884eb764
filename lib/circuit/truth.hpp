#pragma once

#include "lib/circuit/literal.hpp"

namespace bnn {

// A statement that rounding may decide: `must` implies it in every reading, and any reading in
// which it holds implies `may`.
struct Truth {
  Lit must, may;

  static Truth of(Lit lit) { return {lit, lit}; }
  bool is_sharp() const { return must == may; }
  Truth operator~() const { return {~may, ~must}; }
};

}  // namespace bnn
