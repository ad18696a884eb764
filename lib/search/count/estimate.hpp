#pragma once

#include <optional>
#include <string>

#include "lib/search/enumerate/sweep.hpp"
#include "lib/search/solve.hpp"

namespace bnn::search {

// Estimates the number of witnesses in a space, from uniform samples.
class Estimator {
 public:
  Estimator(const Space& space, const SolveOptions& options);

  // The estimate, once it has its guarantee.
  std::optional<Tally> advance(Effort effort);
  std::int64_t hits() const { return hits_; }
  std::int64_t samples() const { return sweep_.chunks() * kLanes; }
  double progress() const { return static_cast<double>(hits_) / needed_; }

 private:
  const SolveOptions& options_;
  Sweep sweep_;
  double log10_size_ = 0;
  double needed_;
  std::int64_t hits_ = 0;
};

}  // namespace bnn::search
