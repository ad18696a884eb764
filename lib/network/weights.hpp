// Matrices of integer weights.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace bnn {

inline constexpr int kDigitBits = 12;
inline constexpr int kLargestWeight = (1 << kDigitBits) - 1;

struct Weights {
  int rows = 0;
  int columns = 0;
  std::vector<std::int16_t> values;  // row-major

  std::span<const std::int16_t> row(int index) const {
    return {values.data() + static_cast<std::size_t>(index) * columns,
            static_cast<std::size_t>(columns)};
  }
};

inline std::int64_t place_value(int place) { return std::int64_t{1} << (kDigitBits * place); }

// Weights of any size, as digits up to kLargestWeight that have their weight's sign. The lowest
// digits of all columns come first. Only fixed-point weights need more than that one place.
struct WideRow {
  std::span<const std::int16_t> digits;
  int columns = 0;

  int places() const { return static_cast<int>(digits.size()) / columns; }
  std::span<const std::int16_t> place(int index) const {
    return digits.subspan(static_cast<std::size_t>(index) * columns, columns);
  }
  std::int64_t operator[](std::size_t column) const {
    std::int64_t weight = digits[column];
    for (int index = 1; (column += columns) < digits.size(); ++index)
      weight += digits[column] * place_value(index);
    return weight;
  }
};

struct WideWeights {
  int columns = 0;
  std::shared_ptr<const Weights> digits;

  int rows() const { return digits->rows; }
  int places() const { return digits->columns / columns; }
  WideRow row(int index) const { return {digits->row(index), columns}; }
};

// Collects rows. Those that are shorter than the matrix end in zeros.
class WeightRows {
 public:
  int add(std::span<const std::int64_t> weights);
  WideRow row(int index) const { return {rows_[index].digits, rows_[index].columns}; }
  int size() const { return static_cast<int>(rows_.size()); }
  std::shared_ptr<const WideWeights> finish(int columns) &&;

 private:
  struct Row {
    std::vector<std::int16_t> digits;
    int columns = 0;
  };
  std::vector<Row> rows_;
  int places_ = 1;
};

}  // namespace bnn
