// A violation stated as a formula over inputs and outputs, as VNN-LIB does.
#pragma once

#include <optional>
#include <vector>

namespace bnn {

struct Operand {
  enum class Kind { Input, Output };

  Kind kind = Kind::Output;
  int side = 0;  // 1 for the second network
  int index = 0;
  bool operator==(const Operand&) const = default;
};

// left - right >= offset, or > when strict. An absent operand is 0. It bounds one input, bounds
// one output, or compares two outputs.
struct Comparison {
  std::optional<Operand> left, right;
  double offset = 0;
  bool strict = false;
  int line = 0;
};

struct Assertion {
  enum class Kind { Compare, All, Any };

  Kind kind = Kind::All;
  Comparison comparison;
  std::vector<Assertion> parts;
};

struct Assertions {
  Assertion formula;
  // With two networks: how far each input may differ between them; 0 for equal, infinity for any.
  std::vector<double> spread;
};

}  // namespace bnn
