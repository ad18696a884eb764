#pragma once

#include <cstdint>
#include <random>
#include <utility>

namespace bnn {

// The same order on every machine, which std::shuffle does not promise.
template <typename Range, typename Bits>
void shuffle_portably(Range&& range, Bits& bits) {
  for (std::size_t size = range.size(); size > 1; --size) {
    std::swap(range[size - 1], range[bits() % size]);
  }
}

// The standard fixes its generators but not its distributions, so those are spelled out here.
class Random {
 public:
  // Each task draws from a stream of its own, whichever thread runs it.
  Random(std::uint64_t seed, std::uint64_t stream) : bits_(seed * 0x9e3779b97f4a7c15 + stream) {}

  std::uint64_t bits() { return bits_(); }
  std::int64_t below(std::int64_t bound) {
    return static_cast<std::int64_t>(static_cast<__uint128_t>(bits_()) * bound >> 64);
  }
  // In [0, 1).
  double fraction() { return static_cast<double>(bits_() >> 11) * 0x1p-53; }
  bool chance(double probability) { return fraction() < probability; }
  // Below the bound, with a liking for small numbers.
  std::int64_t early(std::int64_t bound) {
    const double draw = fraction();
    return static_cast<std::int64_t>(draw * draw * static_cast<double>(bound));
  }

  template <typename Range>
  void shuffle(Range&& range) {
    shuffle_portably(range, bits_);
  }

 private:
  std::mt19937_64 bits_;
};

}  // namespace bnn
