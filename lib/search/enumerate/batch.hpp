// Many points side by side: one bit, or lane, for each point.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lib/circuit/literal.hpp"

namespace bnn::search {

// The width is the same on every processor, and so is the order in which points are visited.
inline constexpr int kLaneWords = 32;
inline constexpr int kLanes = 64 * kLaneWords;

struct alignas(64) Lanes {
  std::array<std::uint64_t, kLaneWords> words;

  bool has(int lane) const { return (words[lane / 64] >> (lane % 64) & 1) != 0; }
  void set(unsigned lane) { words[lane / 64] |= std::uint64_t{1} << (lane % 64); }
  void set_run(int first, int length);
  int count() const;
  std::optional<int> first() const;
};

// A list of ways to move, each a set of variables to flip.
class Moves {
 public:
  void add(std::span<const Var> move);
  std::int64_t size() const { return std::ssize(starts_) - 1; }
  std::span<const Var> operator[](std::int64_t index) const {
    return {variables_.data() + starts_[index], variables_.data() + starts_[index + 1]};
  }

 private:
  std::vector<std::uint32_t> starts_ = {0};
  std::vector<Var> variables_;
};

// All ways to take one move from each list; no two lists share a variable. The last list changes
// fastest.
using Product = std::vector<const Moves*>;

// Stops at 2^61, which no run gets to.
std::int64_t size_of(const Product& product);

// The variables that each of up to kLanes points flips.
class Batch {
 public:
  // Takes the product's points from number `from` on, at most `most`. Says how many.
  int append(const Product& product, std::int64_t from, std::int64_t most);
  Lanes& flips_of(Var var);
  void clear();
  bool full() const { return size == kLanes; }
  void add_flips_in(int lane, std::vector<Var>& out) const;

  std::vector<Var> variables;
  std::vector<Lanes> flips;  // for each of `variables`
  Lanes valid{};
  int size = 0;

 private:
  std::vector<std::int32_t> positions_;  // by variable number: its place in `variables`, plus 1
};

}  // namespace bnn::search
