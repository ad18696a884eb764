// The float32 operations that every elementwise operator is made of, on numbers and on ranges.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace bnn {

// Truth values are 0 and 1.
enum class Op : std::uint8_t {
  Add,
  Shift,  // a + b, ending a batch norm; c is the size of what its formulas round differently
  Sub,
  Mul,
  Div,
  Pow,
  Sqrt,
  Exp,
  Log,
  Tanh,
  Sigmoid,
  Abs,
  Min,
  Max,
  Where,
  Sign,
  Less,
  LessOrEqual,
  Equal,
  Floor,
  Ceil,
  Round,  // halves go to the even neighbour
  Truncate,
};
inline constexpr int kOpCount = static_cast<int>(Op::Truncate) + 1;

// Whether runtimes may differ in the result's last bits.
constexpr bool is_rounded(Op op) { return op <= Op::Sigmoid; }
// Whether the result is always an integer.
constexpr bool is_step(Op op) { return op >= Op::Sign; }

// Transcendental functions go through double, which hides the C library's own last bit.
inline float compute(Op op, float a, float b, float c) {
  switch (op) {  // clang-format off
    case Op::Add:
    case Op::Shift: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Div: return a / b;
    case Op::Pow: return std::pow(double{a}, double{b});
    case Op::Sqrt: return std::sqrt(a);
    case Op::Exp: return std::exp(double{a});
    case Op::Log: return std::log(double{a});
    case Op::Tanh: return std::tanh(double{a});
    case Op::Sigmoid: return 1 / (1 + std::exp(-double{a}));
    case Op::Abs: return std::fabs(a);
    case Op::Min: return std::min(a, b);
    case Op::Max: return std::max(a, b);
    case Op::Where: return a != 0 ? b : c;
    case Op::Sign: return static_cast<int>(a > 0) - static_cast<int>(a < 0);
    case Op::Less: return a < b;
    case Op::LessOrEqual: return a <= b;
    case Op::Equal: return a == b;
    case Op::Floor: return std::floor(a);
    case Op::Ceil: return std::ceil(a);
    case Op::Round: return std::nearbyint(a);
    case Op::Truncate: return std::trunc(a);
  }  // clang-format on
  return 0;
}

// Whether the result of one of the four basic operations lost nothing to rounding.
bool is_exact(Op op, float a, float b, float result);

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

// The floats from low to high. NaN ends stand for a result that may be no number.
struct Range {
  float low = 0;
  float high = 0;

  bool is_point() const { return low == high; }
  bool is_undefined() const { return std::isnan(low); }
  bool contains(float value) const { return low <= value && value <= high; }
  float magnitude() const { return std::max(std::fabs(low), std::fabs(high)); }
  bool operator==(const Range&) const = default;
};
inline constexpr Range kAllFloats{-kInfinity, kInfinity};

inline Range range_between(float a, float b) { return {std::min(a, b), std::max(a, b)}; }
inline Range hull(Range a, Range b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

// Holds every result for operands in the ranges, and is exact on points.
Range compute(Op op, Range a, Range b, Range c);

// The same for the results that are numbers.
Range compute_defined(Op op, Range a, Range b, Range c);

}  // namespace bnn
