// A smooth stand-in for a circuit, in which each signal holds with some probability. Its gradient
// guides the search, orders the inputs for solvers, and tells the salient ones.
#pragma once

#include <span>
#include <vector>

#include "lib/circuit/matrix.hpp"

namespace bnn {

// Each thread needs its own.
class MeanField {
 public:
  // A literal that should turn true, and what one unit of its sum is worth.
  struct Wish {
    Lit lit;
    float worth = 1;
  };

  MeanField(const Circuit& circuit, const Matrices& matrices);

  // `chances` has each free variable's probability, by number. `blur` is the variance that even a
  // certain signal adds to a sum.
  void forward(std::span<const float> chances, float blur);
  // By variable number: how much the wishes gain as the variable gets more likely.
  const std::vector<float>& gradient(std::span<const Wish> wishes);

 private:
  void forward_sums(const Block& block, const LayerMatrices* layer, float blur);
  void backward_sums(const Block& block, const LayerMatrices* layer);
  void backward_logic(const Block& block, bool is_and);
  float chance_of(Lit lit) const {
    const float chance = chances_[lit.var().number];
    return lit.negated() ? 1 - chance : chance;
  }

  const Circuit& circuit_;
  const Matrices& matrices_;
  // By variable number.
  std::vector<float> chances_;
  std::vector<float> slopes_;     // of a gate's probability in its sum
  std::vector<float> gradient_;   // in the probability
  std::vector<float> sum_pulls_;  // in a gate's sum, straight from a wish
  std::vector<Moments> multiples_;
  std::vector<float> means_, variances_;
};

}  // namespace bnn
