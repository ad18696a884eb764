#include "lib/network/weights.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace bnn {

int WeightRows::add(std::span<const std::int64_t> weights) {
  std::uint64_t bits = 1;
  for (const std::int64_t weight : weights) bits |= std::abs(weight);
  const int places = (static_cast<int>(std::bit_width(bits)) + kDigitBits - 1) / kDigitBits;
  places_ = std::max(places_, places);
  Row& row = rows_.emplace_back(
      Row{std::vector<std::int16_t>(places * weights.size()), static_cast<int>(weights.size())});
  if (places == 1) {
    std::ranges::copy(weights, row.digits.begin());
    return size() - 1;
  }
  auto next = row.digits.begin();
  for (int place = 0; place < places; ++place) {
    for (const std::int64_t weight : weights) {
      const std::int64_t digit = std::abs(weight) >> (kDigitBits * place) & kLargestWeight;
      *next++ = static_cast<std::int16_t>(weight < 0 ? -digit : digit);
    }
  }
  return size() - 1;
}

std::shared_ptr<const WideWeights> WeightRows::finish(int columns) && {
  Weights digits{size(), places_ * columns};
  digits.values.resize(rows_.size() * digits.columns);
  for (int index = 0; index < size(); ++index) {
    for (int place = 0; place < row(index).places(); ++place) {
      std::ranges::copy(row(index).place(place),
                        digits.values.begin() + (std::int64_t{index} * places_ + place) * columns);
    }
  }
  return std::make_shared<const WideWeights>(
      WideWeights{columns, std::make_shared<const Weights>(std::move(digits))});
}

}  // namespace bnn
