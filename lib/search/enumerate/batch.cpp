#include "lib/search/enumerate/batch.hpp"

#include <algorithm>
#include <bit>

#include "lib/base/types.hpp"

namespace bnn::search {
namespace {

std::int64_t capped_product(std::int64_t first, std::int64_t second) {
  constexpr std::int64_t kCap = std::int64_t{1} << 61;
  return static_cast<std::int64_t>(std::min<__int128_t>(__int128_t{first} * second, kCap));
}

// Sets, within the window, runs of one length that start a period apart.
void set_runs(Lanes& lanes, Interval window, std::int64_t start, std::int64_t length,
              std::int64_t period) {
  for (; start <= window.high; start += period) {
    if (length == 1) {
      lanes.set(static_cast<unsigned>(start));
      continue;
    }
    const std::int64_t first = std::max(start, window.low);
    const std::int64_t end = std::min(start + length, window.high + 1);
    lanes.set_run(static_cast<int>(first), static_cast<int>(end - first));
  }
}

}  // namespace

void Lanes::set_run(int first, int length) {
  while (length > 0) {
    const int here = std::min(length, 64 - first % 64);
    words[first / 64] |= ~std::uint64_t{0} >> (64 - here) << (first % 64);
    first += here;
    length -= here;
  }
}

int Lanes::count() const {
  int total = 0;
  for (const std::uint64_t word : words) total += word == 0 ? 0 : std::popcount(word);
  return total;
}

std::optional<int> Lanes::first() const {
  for (int word = 0; word < kLaneWords; ++word) {
    if (words[word] != 0) return 64 * word + std::countr_zero(words[word]);
  }
  return std::nullopt;
}

void Moves::add(std::span<const Var> move) {
  variables_.insert(variables_.end(), move.begin(), move.end());
  starts_.push_back(static_cast<std::uint32_t>(variables_.size()));
}

std::int64_t size_of(const Product& product) {
  std::int64_t size = 1;
  for (const Moves* moves : product) size = capped_product(size, moves->size());
  return size;
}

int Batch::append(const Product& product, std::int64_t from, std::int64_t most) {
  const int count = static_cast<int>(std::min<std::int64_t>(most, kLanes - size));
  std::int64_t stride = 1;
  for (auto list = product.rbegin(); list != product.rend(); ++list) {
    const Moves& moves = **list;
    const std::int64_t period = capped_product(stride, moves.size());
    // Each move holds for `stride` points, and comes again after `period`.
    std::int64_t digit = from / stride % moves.size();
    std::int64_t start = -(from % stride);
    for (std::int64_t seen = 0; seen < moves.size() && start < count; ++seen, start += stride) {
      for (const Var var : moves[digit]) {
        set_runs(flips_of(var), {size, size + count - 1}, size + start, stride, period);
      }
      if (++digit == moves.size()) digit = 0;
    }
    stride = period;
  }
  valid.set_run(size, count);
  size += count;
  return count;
}

Lanes& Batch::flips_of(Var var) {
  if (var.number >= std::ssize(positions_)) positions_.resize(var.number + 1);
  std::int32_t& position = positions_[var.number];
  if (position == 0) {
    variables.push_back(var);
    flips.emplace_back();
    position = static_cast<std::int32_t>(variables.size());
  }
  return flips[position - 1];
}

void Batch::clear() {
  for (const Var var : variables) positions_[var.number] = 0;
  variables.clear();
  flips.clear();
  valid = {};
  size = 0;
}

void Batch::add_flips_in(int lane, std::vector<Var>& out) const {
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (flips[i].has(lane)) out.push_back(variables[i]);
  }
}

}  // namespace bnn::search
