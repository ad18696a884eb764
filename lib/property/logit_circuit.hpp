// Exact comparisons of float logits, as gates on their integer sums. Where one threshold on the
// difference of two sums says it all, that is the gate: the paper's d_ij. Classes with scales of
// their own get a staircase of thresholds on each sum instead.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "lib/property/network_circuit.hpp"

namespace bnn {

// The one reading of "left - right >= offset" (or >) that gates and replay share.
inline bool leads_by(double left, double right, double offset, bool strict) {
  return strict ? left - right > offset : left - right >= offset;
}

class LogitGates {
 public:
  // The copies' logits are numbered one copy after another.
  LogitGates(Builder& builder, std::vector<NetworkCopy> copies, bool exact_edges);

  // An absent logit is the constant 0.
  Lit leads(std::optional<int> left, std::optional<int> right, double offset, bool strict);

 private:
  using Table = std::vector<float> Score::*;

  Lit compare(int left, Table left_table, int right, Table right_table, double offset, bool strict);
  Lit difference_at_least(int left, int right, std::int64_t bound);

  Builder& builder_;
  std::vector<NetworkCopy> copies_;
  bool exact_edges_;
  std::vector<const Score*> scores_;  // by row; the last is that of the constant
  std::shared_ptr<Weights> weights_;
  std::optional<Sums> sums_;
  std::vector<Interval> ranges_;
  std::map<std::pair<int, int>, int> difference_rows_;
  std::map<std::pair<int, std::int64_t>, Lit> thresholds_;
  std::map<std::tuple<int, int, double, bool>, Lit> known_;
};

}  // namespace bnn
