// Functions of one float, made of the graph's elementwise operations. Equal spellings share a
// number, so the cells of one channel are analysed once.
#pragma once

#include "lib/base/fingerprint.hpp"
#include "lib/graph/scalar.hpp"
#include "lib/network/numbering.hpp"

namespace bnn {

using FunctionId = std::int32_t;

inline constexpr int kDeepestFunction = 1024;

// What a runtime may move from a function into the sum that it follows: constant factors go into
// the weights, and constant terms into a bias. All is in units of that sum.
struct Folding {
  int rescalings = 0;  // by other factors than powers of two
  double width = 1;    // the largest odd part of their products; infinite once they are rounded
  double least_bias = 0, most_bias = 0;
  double bias_grain = kInfinity;
};

class Functions {
 public:
  static constexpr FunctionId kVariable = 0;
  static constexpr FunctionId kZero = 1;  // also stands for an operand that an operation lacks
  using Operands = std::array<FunctionId, 3>;

  Functions();

  FunctionId constant(float value);
  FunctionId apply(Op op, const Operands& operands);
  // outer(inner(x))
  FunctionId compose(FunctionId outer, FunctionId inner);

  bool is_constant(FunctionId id) const { return terms_[id].code == kConstantCode; }
  bool is_operation(FunctionId id) const { return terms_[id].code >= 0; }
  float value(FunctionId id) const { return std::bit_cast<float>(terms_[id].operands[0]); }
  Op op(FunctionId id) const { return static_cast<Op>(terms_[id].code); }
  const Operands& operands(FunctionId id) const { return terms_[id].operands; }
  bool has_step(FunctionId id) const { return facts_[id].has_step; }
  // Whether it only adds constants and multiplies by them.
  bool is_affine(FunctionId id) const { return facts_[id].is_affine; }
  // Whether it is bounded whatever the variable.
  bool saturates(FunctionId id) const { return std::isfinite(facts_[id].bounds.magnitude()); }

  // The ways in which it may move as the variable grows.
  struct Trend {
    bool rises = false;
    bool falls = false;
  };
  Trend trend(FunctionId id) const { return facts_[id].trend; }

  const Folding& folding(FunctionId id) const { return facts_[id].folding; }
  // Equal for equal spellings, also between models.
  Fingerprint spelling(FunctionId id) const { return facts_[id].spelling; }

  // Training code passes gradients by a step as x + (step - x) or (step + x) - x. The result is
  // the step, but for rounding.
  struct StraightThrough {
    FunctionId step = kVariable;
    FunctionId x = kVariable;
    bool subtracts_first = false;

    explicit operator bool() const { return step != kVariable; }
  };
  StraightThrough straight_through(FunctionId id) const;

  // The variable and everything that `id` is made of, each after its operands.
  std::vector<FunctionId> parts(FunctionId id) const;

 private:
  static constexpr std::int32_t kVariableCode = -1;
  static constexpr std::int32_t kConstantCode = -2;

  struct Term {
    std::int32_t code = 0;  // an Op, or one of the two above
    Operands operands{};    // of a constant, its bits
  };
  // A function that only relabels one comparison or Sign, exactly: its values at -1, 0 and 1.
  struct Relabelling {
    FunctionId step = kVariable;  // that is, none
    std::array<float, 3> values{};
  };
  struct Facts {
    Range bounds;
    Trend trend;
    bool has_step = false;
    bool is_affine = false;
    int depth = 0;
    Fingerprint spelling;
    double slope = 0, bias = 0;  // it is slope * (x + bias); the slope is 0 if it is no such thing
    Folding folding;
    Relabelling relabelling;
  };

  Relabelling relabel(Op op, const Operands& operands) const;
  Facts derive_facts(FunctionId id) const;
  Trend derive_trend(FunctionId id) const;
  void derive_folding(FunctionId id, Facts& facts) const;

  Numbering<Term> terms_;
  std::vector<Facts> facts_;
  Memo<Relabelling, FunctionId> first_spellings_;
  mutable std::vector<bool> seen_;  // scratch of parts()
};

}  // namespace bnn
