// Sums without rounding error, and the test for when an ordinary sum has none.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

namespace bnn {

// A sum kept as two doubles (Knuth's TwoSum). It is exact while its terms span less than about
// 2^80, from the lowest bit of any to the magnitude of all.
struct ExactSum {
  double high = 0;
  double low = 0;

  void add(double term) {
    const double sum = high + term;
    const double taken = sum - high;
    low += (high - (sum - taken)) + (term - taken);
    high = sum;
  }

  void add_product(double a, double b) {
    const double product = a * b;
    add(product);
    low += std::fma(a, b, -product);
  }

  // Rounds once: an inexact double is first made odd, so that it cannot pass for a float's tie.
  float rounded() const {
    if (low == 0 || !std::isfinite(high)) return static_cast<float>(high);
    ExactSum sum{high, 0};
    sum.add(low);
    if (sum.low != 0 && std::bit_cast<std::uint64_t>(sum.high) % 2 == 0) {
      sum.high = std::nextafter(sum.high, sum.low * HUGE_VAL);
    }
    return static_cast<float>(sum.high);
  }
};

// The bits that some floats occupy. A sum of multiples of a grain is exact in any order while its
// magnitude stays within 2^24 grains in float32, or 2^53 in double.
struct Spread {
  float largest = 0;  // magnitude; not finite if some value is not
  float grain = 0;    // the largest power of two that divides all; infinite when all are zero

  double width() const { return double{largest} / grain; }
};

Spread spread_of(std::span<const float> values);

// 0 for a value that is no float32.
inline double grain_of(double value) {
  const auto single = static_cast<float>(value);
  return single == value ? spread_of({&single, 1}).grain : 0;
}

}  // namespace bnn
