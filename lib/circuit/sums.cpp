#include "lib/circuit/sums.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <numeric>

#include "lib/base/control.hpp"

namespace bnn {
namespace {

struct RowMeasure {
  std::int64_t base, net_span, gross_span;
};

template <typename Total, typename Number>
RowMeasure measure_row(std::span<const std::int16_t> row, const std::vector<Number>& bases,
                       const std::vector<Number>& spans) {
  Total base = 0, net = 0, gross = 0;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const auto size = std::max(row[i], static_cast<std::int16_t>(-row[i]));
    base += Total{row[i]} * bases[i];
    net += Total{row[i]} * spans[i];
    gross += Total{size} * spans[i];
  }
  return {base, net, gross};
}

}  // namespace

std::int64_t sum_of_largest(std::vector<std::int64_t>& numbers, std::int64_t count) {
  const auto end = numbers.begin() + std::min(count, std::ssize(numbers));
  std::nth_element(numbers.begin(), end, numbers.end(), std::greater());
  return std::accumulate(numbers.begin(), end, std::int64_t{0});
}

void add_multiple(Value& sum, const Value& value, std::int64_t factor) {
  sum.order_encoded = false;
  sum.base += factor * value.base;
  for (const Term& term : value.terms) {
    if (factor != 0) sum.terms.push_back({term.lit ^ (factor < 0), std::abs(factor) * term.weight});
    if (factor < 0) sum.base += factor * term.weight;
  }
}

Value difference_of(const Value& left, const Value& right) {
  Value difference = left;
  add_multiple(difference, right, -1);
  difference.range = {left.range.low - right.range.high, left.range.high - right.range.low};
  return difference;
}

Sums::Sums(std::vector<Column> columns, std::shared_ptr<const Weights> weights)
    : columns_(std::move(columns)),
      weights_(std::move(weights)),
      bases_(columns_.size()),
      spans_(columns_.size()) {
  std::int64_t magnitude = 0;
  std::int64_t largest = 0;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const auto [value, scale] = columns_[i];
    if (value == nullptr) continue;
    bases_[i] = value->base * scale;
    spans_[i] = (value->range.high - value->base) * scale;
    const std::int64_t size =
        std::min<std::int64_t>(std::max(std::abs(bases_[i]), spans_[i]), 1 << 15);
    magnitude += size;
    largest = std::max(largest, size);
  }
  // Every weight is below 2^15, so these sums stay below 2^31.
  if (largest < (1 << 15) && magnitude <= (1 << 16)) {
    narrow_bases_.assign(bases_.begin(), bases_.end());
    narrow_spans_.assign(spans_.begin(), spans_.end());
  }
}

void Sums::measure(int row) {
  if (row == measured_row_) return;
  if (row % 64 == 0) throw_if_stopped();
  const auto [base, net, gross] =
      narrow_bases_.empty()
          ? measure_row<std::int64_t>(weights_->row(row), bases_, spans_)
          : measure_row<std::int32_t>(weights_->row(row), narrow_bases_, narrow_spans_);
  measured_row_ = row;
  measured_base_ = base;
  measured_range_ = {base + (net - gross) / 2, base + (net + gross) / 2};
}

Interval Sums::range(int row) {
  measure(row);
  return measured_range_;
}

std::int64_t Sums::base(int row) {
  measure(row);
  return measured_base_;
}

Value Sums::value(int row) {
  Value sum{.range = range(row)};
  const std::span<const std::int16_t> weights = weights_->row(row);
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (columns_[i].value != nullptr && weights[i] != 0)
      add_multiple(sum, *columns_[i].value, weights[i] * columns_[i].scale);
  }
  return sum;
}

std::vector<BlockInput> Sums::block_inputs() const {
  std::size_t count = 0;
  for (const auto& [value, scale] : columns_) count += value != nullptr ? value->terms.size() : 0;
  std::vector<BlockInput> inputs;
  inputs.reserve(count);
  for (std::int32_t column = 0; column < columns_.size(); ++column) {
    const auto [value, scale] = columns_[column];
    if (value == nullptr) continue;
    for (const Term& term : value->terms) inputs.push_back({term.lit, column, term.weight * scale});
  }
  return inputs;
}

}  // namespace bnn
