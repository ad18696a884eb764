// A transfer function, laid out for evaluation on ranges of its variable.
#pragma once

#include "lib/network/functions.hpp"

namespace bnn {

// Of the operations that runtimes may round differently, those that are taken to be off by a few
// last bits, unless they are exact.
enum class Widen { Nothing, BeforeSteps, Everything };

// Bounds the work of one lowering, in operations on ranges.
class Effort {
 public:
  void spend(std::int64_t operations);

 private:
  std::int64_t left_ = 1'000'000'000;
};

class Transfer {
 public:
  Transfer(const Functions& functions, FunctionId id, bool follows_sum, Effort& effort);

  // Holds the result for every x in the range, and is exact on a point when nothing is widened.
  Range actual(Range x, Widen widen) { return evaluate(x, widen, actual_); }
  // The same with each straight-through step read as the step itself, and all after the last step
  // as the interpreter has it.
  Range ideal(Range x, Widen widen) { return evaluate(x, widen, ideal_); }
  // Whether those two can differ.
  bool has_noise() const { return has_noise_; }

  struct Outcome {
    Range ideal, actual;
  };
  // The results for every way that the undecided steps can go.
  std::vector<Outcome> outcomes(Range x, Widen widen);

 private:
  struct Node {
    Op op = Op::Add;
    int slot = 0;
    std::array<int, 3> operands{};
    bool feeds_step = false;
    bool varies = false;                 // between runtimes, even on the same operands
    Functions::StraightThrough through;  // in slots
  };

  Range evaluate(Range x, Widen widen, std::vector<Range>& slots);
  Range evaluate_node(const Node& node, Widen widen, const std::vector<Range>& slots) const;
  void branch(std::size_t first, Widen widen, std::vector<Outcome>& found);

  std::vector<Node> nodes_;
  std::vector<Range> ideal_, actual_;  // the variable comes first and the result last
  bool has_noise_ = false;
  Effort& effort_;
};

}  // namespace bnn
