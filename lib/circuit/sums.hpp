#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "lib/circuit/circuit.hpp"

namespace bnn {

// An integer in a circuit: the base plus the positive weights of the terms that hold.
struct Value {
  std::int64_t base = 0;
  std::vector<Term> terms;
  Interval range;
  bool order_encoded = true;  // each term implies the one before it

  static Value constant(std::int64_t number) { return {number, {}, {number, number}}; }
  bool operator==(const Value&) const = default;
};

// It reorders the numbers.
std::int64_t sum_of_largest(std::vector<std::int64_t>& numbers, std::int64_t count);

// Adds factor * `value`, and leaves the range as it is.
void add_multiple(Value& sum, const Value& value, std::int64_t factor);
Value difference_of(const Value& left, const Value& right);

// Weighted sums of one list of values, which become a block once a gate needs them.
class Sums {
 public:
  // What a column of weights multiplies. A null value adds nothing.
  struct Column {
    const Value* value = nullptr;
    std::int64_t scale = 1;
    auto operator<=>(const Column&) const = default;
  };

  // Rows may be appended to the weights later.
  Sums(std::vector<Column> columns, std::shared_ptr<const Weights> weights);

  Interval range(int row);
  // The row's sum when no term holds.
  std::int64_t base(int row);
  // The row's sum on its own.
  Value value(int row);
  std::vector<BlockInput> block_inputs() const;
  const std::shared_ptr<const Weights>& weights() const { return weights_; }

  std::optional<int> block;  // the builder's, once there is one

 private:
  void measure(int row);

  std::vector<Column> columns_;
  std::shared_ptr<const Weights> weights_;
  std::vector<std::int64_t> bases_, spans_;
  std::vector<std::int16_t> narrow_bases_, narrow_spans_;  // when 32-bit sums cannot overflow
  int measured_row_ = -1;
  std::int64_t measured_base_ = 0;
  Interval measured_range_;
};

}  // namespace bnn
