#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

namespace bnn {

// Numbers distinct keys 0, 1, 2, ... as they first appear. Keys are compared by their bytes, so
// they must have no padding.
template <typename Key>
class Numbering {
 public:
  // A key is new when its number is the size before the call.
  int number(const Key& key) {
    if (2 * keys_.size() >= slots_.size()) grow();
    int& slot = slots_[place_of(key)];
    if (slot == kFree) {
      slot = keys_.size();
      keys_.push_back(key);
    }
    return slot;
  }

  // Negative for a key that has no number.
  int number_if_known(const Key& key) const {
    return slots_.empty() ? kFree : slots_[place_of(key)];
  }

  const Key& operator[](int number) const { return keys_[number]; }
  int size() const { return keys_.size(); }

 private:
  using Words = std::array<std::uint32_t, sizeof(Key) / sizeof(std::uint32_t)>;
  static constexpr int kFree = -1;

  std::size_t place_of(const Key& key) const {
    const auto words = std::bit_cast<Words>(key);
    std::uint64_t hash = 0;
    for (const std::uint32_t word : words) hash = (hash ^ hash >> 32 ^ word) * 0x9e3779b97f4a7c15;
    for (std::size_t place = hash >> 32;; ++place) {
      place &= slots_.size() - 1;
      if (slots_[place] == kFree || std::bit_cast<Words>(keys_[slots_[place]]) == words)
        return place;
    }
  }

  void grow() {
    slots_.assign(slots_.empty() ? 64 : 4 * slots_.size(), kFree);
    for (int number = 0; number < size(); ++number) slots_[place_of(keys_[number])] = number;
  }

  std::vector<Key> keys_;
  std::vector<int> slots_;
};

// Remembers what was computed for each key.
template <typename Key, typename Result>
class Memo {
 public:
  // `compute` must not use this memo.
  template <typename Compute>
  int number(const Key& key, const Compute& compute) {
    const int found = keys_.number(key);
    if (found == results_.size()) results_.push_back(compute());
    return found;
  }

  template <typename Compute>
  Result get(const Key& key, const Compute& compute) {
    return results_[number(key, compute)];
  }

  const std::vector<Result>& results() const { return results_; }

 private:
  Numbering<Key> keys_;
  std::vector<Result> results_;
};

}  // namespace bnn
