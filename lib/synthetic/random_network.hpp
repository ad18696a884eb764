#pragma once

#include <vector>

#include "lib/base/random.hpp"
#include "lib/synthetic/blueprint.hpp"

namespace bnn::synthetic {

struct LayerPlan {
  std::int64_t neurons = 0;
  std::int64_t fan_in = 0;  // 0, or more than there are, for all
  int kernel = 0, stride = 1;
};

// Deals columns like cards, so that all are read equally often.
class Dealer {
 public:
  explicit Dealer(std::vector<std::int32_t> columns) : columns_(std::move(columns)) {}

  // Distinct ones; there must be so many.
  std::vector<std::int32_t> deal(std::size_t count, Random& random);

 private:
  std::vector<std::int32_t> columns_, deck_;
};

// 0 to count - 1 in a random order.
std::vector<std::int32_t> random_order(std::int64_t count, Random& random);
Point random_bits(std::int64_t count, Random& random);

// Weights of -1 and +1. On uniform inputs each neuron is +1 about half of the time, and each class
// wins about equally often. The last plan is dense. A network past the limits is refused.
Blueprint random_network(Grid input, const std::vector<LayerPlan>& plans, Random& random);

}  // namespace bnn::synthetic
