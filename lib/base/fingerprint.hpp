#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

namespace bnn {

// A 64-bit digest of a sequence of plain values, the same on every machine. Each step is the
// finalizer of SplitMix64.
struct Fingerprint {
  std::uint64_t bits = 0;

  // A struct must have no padding.
  template <typename Plain>
  Fingerprint& add(const Plain& value) {
    if constexpr (std::is_integral_v<Plain>) {
      bits = (bits ^ static_cast<std::uint64_t>(value)) + 0x9e3779b97f4a7c15;
      bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
      bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
      bits ^= bits >> 31;
    } else {
      using Words = std::array<std::uint32_t, sizeof(Plain) / sizeof(std::uint32_t)>;
      for (const std::uint32_t word : std::bit_cast<Words>(value)) add(word);
    }
    return *this;
  }

  auto operator<=>(const Fingerprint&) const = default;
};

}  // namespace bnn
