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

struct Summand {
  Operand input;
  int sign = 1;
};

// left - right >= offset, or > when strict. An absent operand is 0. It bounds one input, bounds
// one output, or compares two outputs.
struct Comparison {
  std::optional<Operand> left, right;
  double offset = 0;
  bool strict = false;
  int line = 0;
  std::vector<Summand> sum;  // if not empty, this takes the place of left - right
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

bool compares_outputs(const Comparison& comparison);
// Whether any of its comparisons is about a sum.
bool sums_inputs(const Assertion& assertion);
// Whether it just asks which of two outputs of one network is larger.
bool orders_two_outputs(const Comparison& comparison);

// The same formula, with no group of one part and no group inside one of its own kind.
Assertion flattened(const Assertion& assertion);

// For each part of a flattened group: whether it belongs to a statement that one class is, or is
// not, on top of all others. Softmax's underflow cannot change those.
std::vector<bool> top_class_parts(const Assertion& group, int output_count);

// Folds a flattened formula: leaf(comparison, decides_top_class) and join(kind, results).
template <typename Result, typename Leaf, typename Join>
Result fold_assertion(const Assertion& assertion, int output_count, Leaf leaf, Join join,
                      bool decides_top_class = false) {
  if (assertion.kind == Assertion::Kind::Compare) {
    const bool only_rival = output_count == 2 && orders_two_outputs(assertion.comparison);
    return leaf(assertion.comparison, decides_top_class || only_rival);
  }
  const std::vector<bool> flags = top_class_parts(assertion, output_count);
  std::vector<Result> results;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    results.push_back(
        fold_assertion<Result>(assertion.parts[i], output_count, leaf, join, flags[i]));
  }
  return join(assertion.kind, results);
}

}  // namespace bnn
