// A sum instruction over integer units, with a bound on how far its float32 value can stray.
#pragma once

#include <tuple>

#include "lib/graph/program.hpp"
#include "lib/network/fit.hpp"
#include "lib/network/model.hpp"
#include "lib/network/rounding.hpp"
#include "lib/network/stairs.hpp"

namespace bnn {

// What is known of an element that a unit stands for: it is offset + quantum * unit, within noise.
struct Signal {
  Interval reach;           // of the unit
  std::int64_t stride = 0;  // divides the differences of its values
  double offset = 0;
  double noise = 0;
  double magnitude = 0;      // bounds the element
  double grain = kInfinity;  // a power of two that divides the element; 0 if none is known
};

// A tensor in integer form. A constant element has no unit, only an offset.
struct Feed {
  double quantum = 1;
  std::vector<Unit> units;
  std::vector<int> kinds;  // for each element, its entry in `signals`
  Numbering<Signal> signals;
};

// The floats behind one neuron's integer sum k: offset + step * k, within the error bounds.
struct SumScale {
  Interval reach;
  std::int64_t stride = 1;
  double step = 1;
  ExactSum offset;
  double error = 0;  // of the fit
  SumTerms terms;

  Axis axis(const Folding& folding, KnifeEdges knife_edges) const;
};

class IntegerSum {
 public:
  IntegerSum(const SumInstruction& sum, FittedWeights weights, Feed feed);

  // Its patches and weights, with no neurons yet.
  const Layer& layer() const { return layer_; }
  SumInstruction::Position position(int element) const { return sum_->position(element); }
  // Neurons with equal scales have equal numbers.
  int scale_number(SumInstruction::Position position);
  const SumScale& scale(int number) const { return scales_[number]; }

 private:
  // Neighbouring columns whose signals are alike.
  struct Run {
    int kind = 0;
    int end = 0;
    bool operator<(const Run& other) const {
      return std::tie(kind, end) < std::tie(other.kind, other.end);
    }
  };

  SumScale measure(const std::vector<Run>& runs, int row) const;

  const SumInstruction* sum_;
  std::vector<RowScale> rows_;
  Feed feed_;

  Layer layer_;
  std::vector<std::vector<Run>> patterns_;
  std::vector<int> pattern_of_patch_;
  Memo<std::array<int, 2>, int> scale_numbers_;  // by pattern and row
  Numbering<SumScale> scales_;
};

}  // namespace bnn
