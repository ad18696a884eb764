#include "lib/graph/exact_sum.hpp"

#include <algorithm>

namespace bnn {

// Magnitudes order like their bit patterns, and integer extremes vectorize where float ones do not.
Spread spread_of(std::span<const float> values) {
  constexpr std::int32_t kExponentBits = 0x7f800000;
  constexpr std::int32_t kFractionBits = 0x007fffff;
  std::int32_t largest = 0;
  std::int32_t grain = kExponentBits;
  for (const float value : values) {
    const std::int32_t bits = std::bit_cast<std::int32_t>(value) & (kExponentBits | kFractionBits);
    const std::int32_t upper_bits = bits & (bits - 1) & -std::int32_t{(bits & kFractionBits) != 0};
    const float lowest_bit = std::bit_cast<float>(bits) - std::bit_cast<float>(upper_bits);
    largest = std::max(largest, bits);
    grain = std::min(grain, std::bit_cast<std::int32_t>(lowest_bit) |
                                (kExponentBits & -std::int32_t{bits == 0}));
  }
  return {std::bit_cast<float>(largest), std::bit_cast<float>(grain)};
}

}  // namespace bnn
