// Comparisons of float logits, as gates on their integer sums. Where one threshold on the
// difference of two sums says it all, that is the gate: the paper's d_ij. Classes with scales of
// their own weigh the sums by integers in about that ratio. Where that leaves a narrow band open,
// a staircase of thresholds on each sum decides inside it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "lib/compile/network_circuit.hpp"
#include "lib/network/output_order.hpp"

namespace bnn {

// Whether the two can have different logits in one reading.
Lit logits_may_differ(Builder& builder, const NetworkCopy& first, const NetworkCopy& second);

// Of the edge that decides this order for two copies with equal logits.
Fingerprint order_identity(std::optional<int> left, std::optional<int> right, OutputOrder order);

class LogitGates {
 public:
  // The copies' logits are numbered one copy after another. They must outlive the object.
  LogitGates(Builder& builder, std::vector<const NetworkCopy*> copies);

  // An absent logit is the constant 0.
  Truth leads(std::optional<int> left, std::optional<int> right, OutputOrder order);

  // A value that a logit can take, and whether it takes that one or a later one.
  struct Level {
    float value = 0;
    Lit reached;
  };
  // Ascending, for the least that the logit is in any reading, or the most. It must have a table.
  std::vector<Level> levels(int logit, bool most);
  // How many it has at most. Nothing where it must be compared in pairs, as a line must.
  std::optional<std::int64_t> levels_to_rank(int logit) const;

 private:
  struct Logit {
    const Score* score = nullptr;
    int low_row = 0, high_row = 0;
    Interval entries;  // of its score, as far as the sums reach
  };
  // For each of the right logit's entries, the first entry of the left one from which on the order
  // holds.
  using Needs = std::vector<std::int64_t>;

  static Needs needs_in_every_reading(const Logit& left, const Logit& right, OutputOrder order);
  static Needs needs_in_some_reading(const Logit& left, const Logit& right, OutputOrder order);
  Lit meets(const Needs& needs, const Logit& left, int left_row, const Logit& right, int right_row);
  // That the order holds in every reading, where a score is a line.
  Lit surely_on_line(const Logit& left, const Logit& right, OutputOrder order);
  Lit surely_by_gap(const Logit& left, const Logit& right, OutputOrder order);
  void note_windows();
  Truth compare(const Logit& left, const Logit& right, OutputOrder order);
  // What the left and the right sum are multiplied by.
  using Factors = std::pair<int, int>;
  std::vector<Factors> factors_for(const Logit& left, int left_row, const Logit& right,
                                   int right_row) const;
  Lit difference_at_least(int left_row, int right_row, std::int64_t bound,
                          Factors factors = {1, 1});

  Builder& builder_;
  std::vector<const NetworkCopy*> copies_;
  bool twins_ = false;  // the second copy is the first, so both must round alike
  bool has_noted_windows_ = false;
  std::vector<Logit> logits_;  // the last is the constant
  std::shared_ptr<Weights> weights_;
  std::optional<Sums> sums_;
  std::map<std::tuple<int, int, Factors>, int> difference_rows_;
  std::map<std::pair<int, std::int64_t>, Lit> thresholds_;
  std::map<std::tuple<int, int, OutputOrder>, Truth> known_;
};

}  // namespace bnn
