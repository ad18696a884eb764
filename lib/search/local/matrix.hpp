// Weights laid out for adding whole lines of them at once, and the SIMD loops that do so.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/network/network.hpp"

namespace bnn::search {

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

template <typename Number>
struct Multiple {
  std::int32_t line = 0;
  Number times = 0;
};

using Change = Multiple<std::int64_t>;

// Each sets `to` to `from` plus the multiples of the matrix's lines. The 16-bit sums are right
// modulo 2^16. Floats are added in the same order on every processor.
void add_lines(const Matrix& matrix, std::span<const Change> changes, const std::int16_t* from,
               std::int16_t* to);
void add_lines(const Matrix& matrix, std::span<const Change> changes, const std::int64_t* from,
               std::int64_t* to);
void add_lines(const Matrix& matrix, std::span<const Multiple<float>> changes, float* to);

// For each tier of `width` limits, one bit for each sum that exceeds its limit.
void compare_sums(const std::int16_t* sums, int width, const std::int16_t* limits, int tiers,
                  std::uint32_t* bits);

}  // namespace bnn::search
