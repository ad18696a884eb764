// The plain translation of a query's inputs and of the region that they keep to.
#pragma once

#include <array>
#include <vector>

#include "lib/proof/plain/formula.hpp"

namespace bnn::pb {

// An input that a sum reads is a binary number. Of any other, the formula knows only which of the
// values that something asks about it has reached.
class Inputs {
 public:
  Inputs(Formula& formula, const Query& query);

  Literal reaches(int input, int side, InputValue value);
  // Of an input that a sum reads.
  const Sum& value(int input, int side) const { return values_[input][side_of(input, side)]; }
  bool is_summed(int input) const { return is_summed_[input]; }
  // Whether this side has the first side's very input.
  bool is_shared(int input, int side) const { return side_of(input, side) == 0; }

  bool is_fixed(int input) const { return ranges_[input].size() == 1; }

  bool flips_weights() const { return query_.limits.weight_flips > 0; }
  Literal flips(std::int32_t weight);
  // It may hold wherever the comparison's sum of inputs can meet its bound.
  Literal sum_may_hold(const Comparison& comparison);

  // Once all else has been asked.
  void require_region();

 private:
  int side_of(int input, int side) const;
  std::vector<InputValue> cuts_of(int input) const;
  std::vector<Interval> cells_of(int input) const;
  void exclude(const Point& point);
  void require_limits();
  void require_order(int input, InputOrder order);
  void require_patch(const Patch& patch);
  Literal meets_bound(const Comparison& comparison);
  template <typename Price>
  void add_cost(int input, int side, InputValue centre, Price price, Sum& cost);
  template <typename Price>
  void add_pair_cost(int input, Price price, Sum& cost);

  Formula& formula_;
  const Query& query_;
  std::vector<bool> is_summed_;
  std::vector<Interval> ranges_;
  std::vector<std::array<Sum, 2>> values_;
  std::vector<std::pair<Literal, Comparison>> sums_;  // they wait until all cuts are known
};

}  // namespace bnn::pb
