// Remembers recent gates, so that an equal one is not written again. A hash table would miss the
// cache on every new gate. Here each gate hangs in a short list at its newest input, which was
// most often made a moment ago, and all lists live in a ring that bounds the memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "lib/circuit/literal.hpp"

namespace bnn {

enum class GateKind { And, CounterCell, HalfAdder, FullAdder, Majority, Xor, Ite };

struct GateKey {
  GateKind kind{};
  Lit a, b, c;
  bool operator==(const GateKey&) const = default;
};

class GateMemory {
 public:
  explicit GateMemory(std::int32_t circuit_variables)
      : circuit_lists_(circuit_variables + 1), newest_(circuit_variables) {
    ring_.reserve(kRingSize);
  }

  Var add_variable() {
    if (ring_.size() < kRingSize) ring_.emplace_back();
    entry(++newest_) = {};
    return Var{newest_};
  }

  std::optional<Var> find(const GateKey& key) {
    const std::int32_t* list = list_of(key);
    std::int32_t gate = list != nullptr ? *list : 0;
    for (int step = 0; step < kLongestWalk && is_in_ring(gate); ++step, gate = entry(gate).next) {
      if (entry(gate).key == key) return Var{gate};
    }
    return std::nullopt;
  }

  void remember(const GateKey& key, Var output) {
    std::int32_t* list = list_of(key);
    if (list == nullptr) return;
    entry(output.number).key = key;
    entry(output.number).next = *list;
    *list = output.number;
  }

 private:
  static constexpr std::int32_t kRingSize = 1 << 20;
  static constexpr int kLongestWalk = 256;

  // Of one helper variable: the gate that defines it, and the list of gates that it feeds.
  struct Entry {
    GateKey key;
    std::int32_t next = 0;
    std::int32_t list = 0;
  };

  std::int32_t first_helper() const { return static_cast<std::int32_t>(circuit_lists_.size()); }
  bool is_in_ring(std::int32_t number) const {
    return number >= first_helper() && newest_ - number < kRingSize;
  }
  Entry& entry(std::int32_t number) { return ring_[(number - first_helper()) & (kRingSize - 1)]; }

  std::int32_t* list_of(const GateKey& key) {
    const std::int32_t input = std::max({key.a, key.b, key.c}).var().number;
    if (input < first_helper()) return &circuit_lists_[input];
    return is_in_ring(input) ? &entry(input).list : nullptr;
  }

  std::vector<std::int32_t> circuit_lists_;
  std::vector<Entry> ring_;
  std::int32_t newest_;
};

}  // namespace bnn
