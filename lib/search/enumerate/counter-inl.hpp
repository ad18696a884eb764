// A binary number in every lane, for each of Highway's targets. Include it after highway.h.
#if defined(BNN_SEARCH_COUNTER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BNN_SEARCH_COUNTER_INL
#undef BNN_SEARCH_COUNTER_INL
#else
#define BNN_SEARCH_COUNTER_INL
#endif

#include <hwy/highway.h>

#include <bit>

#include "lib/search/enumerate/batch.hpp"

HWY_BEFORE_NAMESPACE();
namespace bnn::search::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using WordTag = hn::CappedTag<std::uint64_t, 8>;
using Word = hn::Vec<WordTag>;

HWY_INLINE int step() { return static_cast<int>(hn::Lanes(WordTag())); }
HWY_INLINE Word load(const Lanes& lanes, int at) { return hn::Load(WordTag(), &lanes.words[at]); }
HWY_INLINE void store(Word word, Lanes& lanes, int at) {
  hn::Store(word, WordTag(), &lanes.words[at]);
}
HWY_INLINE Word spread(bool bit) { return hn::Set(WordTag(), -static_cast<std::uint64_t>(bit)); }
HWY_INLINE bool is_empty(Word word) { return hn::AllTrue(WordTag(), hn::Eq(word, spread(false))); }

HWY_INLINE Word majority(Word a, Word b, Word c) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return Word{_mm512_ternarylogic_epi64(a.raw, b.raw, c.raw, 0xE8)};
#else
  return hn::Or(hn::And(a, b), hn::And(hn::Xor(a, b), c));
#endif
}

// Adds two bits to `sum` and gives the carry.
HWY_INLINE Word full_add(Word& sum, Word a, Word b) {
  const Word carry = majority(a, b, sum);
  sum = hn::Xor3(a, b, sum);
  return carry;
}

class Counter {
 public:
  // Zero, with room for numbers up to `largest`.
  HWY_INLINE void clear(std::int64_t largest) {
    height_ = 0;
    grow(largest);
  }

  // The other's numbers, or its capacity minus them.
  HWY_INLINE void start_from(const Counter& other, bool complement, std::int64_t largest) {
    const Word mask = spread(complement);
    for (int digit = 0; digit < other.height_; ++digit) {
      for (int at = 0; at < kLaneWords; at += step()) {
        store(hn::Xor(load(other.digits_[digit], at), mask), digits_[digit], at);
      }
    }
    height_ = other.height_;
    grow(largest);
  }

  std::int64_t capacity() const { return (std::int64_t{1} << height_) - 1; }

  // Adds 2^shift for each operand that is set, eight at a time (Harley and Seal's scheme). The
  // list has room for seven more entries.
  HWY_INLINE void add(int shift, const Lanes** begin, const Lanes** end) {
    static constexpr Lanes kNone{};
    if (begin == end) return;
    for (int pad = 0; pad < 7; ++pad) end[pad] = &kNone;
    const int height = height_;
    for (int at = 0; at < kLaneWords; at += step()) {
      Word ones = load(digits_[shift], at);
      Word twos = shift + 1 < height ? load(digits_[shift + 1], at) : spread(false);
      Word fours = shift + 2 < height ? load(digits_[shift + 2], at) : spread(false);
      for (const Lanes** next = begin; next < end; next += 8) {
        const Word first = add_four(ones, twos, next, at);
        Word carry = full_add(fours, first, add_four(ones, twos, next + 4, at));
        for (int digit = shift + 3; digit < height; ++digit) {
          const Word before = load(digits_[digit], at);
          store(hn::Xor(before, carry), digits_[digit], at);
          carry = hn::And(before, carry);
        }
      }
      store(ones, digits_[shift], at);
      store(twos, digits_[shift + 1], at);
      store(fours, digits_[shift + 2], at);
    }
  }

  // The bound is within the capacity.
  HWY_INLINE void at_least(std::int64_t bound, Lanes& result) const {
    const int height = height_;
    for (int at = 0; at < kLaneWords; at += 4 * step()) {
      Word a = spread(true), b = a, c = a, d = a;
      for (int digit = 0; digit < height; ++digit) {
        const Word spare = spread((bound >> digit & 1) == 0);
        a = majority(a, spare, load(digits_[digit], at));
        b = majority(b, spare, load(digits_[digit], at + step()));
        c = majority(c, spare, load(digits_[digit], at + 2 * step()));
        d = majority(d, spare, load(digits_[digit], at + 3 * step()));
      }
      store(a, result, at);
      store(b, result, at + step());
      store(c, result, at + 2 * step());
      store(d, result, at + 3 * step());
    }
  }

  // Gives the largest number of any lane, and drops the digits above it.
  HWY_INLINE std::int64_t trim_to_largest() {
    std::uint64_t largest = 0;
    for (int digit = height_ - 1; digit >= 0; --digit) {
      const std::uint64_t tried = largest | std::uint64_t{1} << digit;
      Lanes reached;
      at_least(static_cast<std::int64_t>(tried), reached);
      Word any = spread(false);
      for (int at = 0; at < kLaneWords; at += step()) any = hn::Or(any, load(reached, at));
      if (!is_empty(any)) largest = tried;
    }
    height_ = static_cast<int>(std::bit_width(largest));
    return static_cast<std::int64_t>(largest);
  }

 private:
  HWY_INLINE static Word add_four(Word& ones, Word& twos, const Lanes* const* operands, int at) {
    const Word first = full_add(ones, load(*operands[0], at), load(*operands[1], at));
    return full_add(twos, first, full_add(ones, load(*operands[2], at), load(*operands[3], at)));
  }

  HWY_INLINE void grow(std::int64_t largest) {
    for (; (largest >> height_) != 0; ++height_) {
      for (int at = 0; at < kLaneWords; at += step()) store(spread(false), digits_[height_], at);
    }
  }

  std::array<Lanes, 66> digits_;
  int height_ = 0;
};

}  // namespace bnn::search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
