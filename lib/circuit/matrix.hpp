// Weights laid out for adding whole lines of them at once, and the SIMD loops that do so.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "lib/circuit/circuit.hpp"

namespace bnn {

inline constexpr int kGroup = 32;  // lines are padded with zeros to a multiple of this

struct Matrix {
  enum class Lines { Rows, Columns };

  Matrix(const Weights& weights, Lines lines);
  const std::int16_t* line(int index) const {
    return values.data() + std::size_t{1} * index * width;
  }

  int width = 0;
  int largest = 0;  // of the weights' sizes
  std::vector<std::int16_t> values;
};

struct LayerMatrices {
  Matrix rows, columns;
};

// Those of a circuit. All threads share them.
class Matrices {
 public:
  explicit Matrices(const Circuit& circuit);
  // Null for a block without weights.
  const LayerMatrices* of(const Block& block) const {
    return block.weights ? &layers_.at(block.weights.get()) : nullptr;
  }

 private:
  std::map<const Weights*, LayerMatrices> layers_;
};

// How many times to add a line.
struct Change {
  std::int32_t line = 0;
  std::int64_t times = 0;
};

// The same, where that number is random.
struct Moments {
  std::int32_t line = 0;
  float mean = 0, variance = 0;
};

// Each sets `to` to `from` plus the multiples of the matrix's lines. The 16-bit sums are right
// modulo 2^16.
void add_lines(const Matrix& matrix, std::span<const Change> changes, const std::int16_t* from,
               std::int16_t* to);
void add_lines(const Matrix& matrix, std::span<const Change> changes, const std::int64_t* from,
               std::int64_t* to);
// The variances may be null. Floats are added in the same order on every processor.
void add_lines(const Matrix& matrix, std::span<const Moments> multiples, std::vector<float>& means,
               std::vector<float>* variances);

// For each tier of `width` limits, one bit for each sum that exceeds its limit.
void compare_sums(const std::int16_t* sums, int width, const std::int16_t* limits, int tiers,
                  std::uint32_t* bits);

}  // namespace bnn
