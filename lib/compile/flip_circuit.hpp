// Binary weights that may change sign: a free variable for each, and what they add to a sum.
#pragma once

#include <vector>

#include "lib/compile/network_circuit.hpp"

namespace bnn {

class WeightFlips {
 public:
  WeightFlips(Builder& builder, const Network& network, int most, bool has_bounds);

  // How far the flips can move the neuron's sum, while there are no more than allowed. Without
  // bounds, any distance.
  Interval reach(const Layer& layer, const Neuron& neuron, const NetworkCopy& copy) const;
  // What they add to its least sum, and to its greatest.
  Value shift(const Layer& layer, const Neuron& neuron, const NetworkCopy& copy) const;
  // Allows no more than that. With `only_used`, weights that nothing reads so far stay as they are.
  void limit(bool only_used) const;

 private:
  template <typename Visit>
  void for_each_flip(const Layer& layer, const Neuron& neuron, const NetworkCopy& copy,
                     Visit visit) const;

  Builder& builder_;
  int most_;
  bool has_bounds_;
  std::vector<Lit> flipped_;  // by the weight's number
};

}  // namespace bnn
