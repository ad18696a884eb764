#pragma once

#include <map>
#include <span>
#include <vector>

#include "lib/search/local/loss.hpp"
#include "lib/search/local/tracker.hpp"

namespace bnn::search {

// What the surrogate needs besides the wiring. All threads share one.
struct SurrogateTables {
  struct Layer {
    Matrix rows;
    std::vector<float> mean_squares;  // of each row's weights
  };

  explicit SurrogateTables(const Wiring& of);

  const Wiring& wiring;
  std::map<const Weights*, Layer> layers;
  Effort pass_effort = 0;  // forwards and back
};

// A smooth stand-in for the circuit, in which each signal holds with some probability.
class Surrogate {
 public:
  explicit Surrogate(const SurrogateTables& tables);

  // `chances` has each free variable's probability, by number. `blur` is the variance that even a
  // certain signal adds to a sum. The tracker may stand anywhere; nearby is fastest.
  void forward(const Tracker& tracker, std::span<const float> chances, float blur);
  // By variable number: how much the wishes gain as the variable gets more likely.
  std::span<const float> gradient(std::span<const Loss::Wish> wishes);

 private:
  void forward_sums(const Tracker& tracker, int index, float blur);
  void forward_logic(int index, bool is_and);
  void backward_sums(int index);
  void backward_logic(int index, bool is_and);
  float chance_of(Lit lit) const {
    const float chance = chances_[lit.var().number];
    return lit.negated() ? 1 - chance : chance;
  }

  const SurrogateTables& tables_;
  const Wiring& wiring_;
  // By variable number.
  std::vector<float> chances_;
  std::vector<float> slopes_;     // of a gate's probability in its sum
  std::vector<float> gradient_;   // in the probability
  std::vector<float> sum_pulls_;  // in a gate's sum, straight from a wish
  std::vector<Multiple<float>> multiples_;
  std::vector<float> line_;
};

}  // namespace bnn::search
