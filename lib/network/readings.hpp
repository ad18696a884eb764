// What all readings of a network make of one input.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "lib/network/network.hpp"

namespace bnn {

// A range for each logit.
using LogitRanges = std::vector<Range>;

class PointReadings {
 public:
  PointReadings(const Network& network, const Point& input);

  // They hold the logits of every reading.
  const LogitRanges& logits() const { return logits_; }
  // The first neuron that rounding decides; empty if there is none.
  const std::string& doubt() const { return doubt_; }

  // Whether the test passes on ranges that together cover every reading. Where it fails on wide
  // ranges, the neurons in doubt are tried both ways, as long as the effort lasts.
  bool all_pass(const std::function<bool(const LogitRanges&)>& test, std::int64_t& effort);

 private:
  struct Place {
    std::size_t layer = 0;
    int neuron = 0;
  };

  template <typename Visit>
  void for_each_sum(const Layer& layer, Visit visit) const;
  void evaluate_from(std::size_t first_layer);
  Place first_doubt() const;

  const Network& network_;
  std::vector<std::int64_t> low_, high_;  // by unit
  LogitRanges logits_;
  std::string doubt_;
};

}  // namespace bnn
