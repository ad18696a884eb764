// Counting a region by generating functions: entry c of a series is about the points that cost c.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace bnn {

// How many states of one input have each cost.
using StatesByCost = std::map<std::int64_t, std::int64_t>;

// Takes in one more input. The series stays cut off at its length.
template <typename Number>
void multiply(std::vector<Number>& series, const StatesByCost& input) {
  std::vector<Number> product(series.size());
  for (const auto& [cost, count] : input) {
    for (std::size_t sum = cost; sum < series.size(); ++sum)
      product[sum] += series[sum - cost] * count;
  }
  series = std::move(product);
}

// How many sets of at most `most` there are among so many things.
template <typename Number>
Number subsets(std::int64_t things, std::int64_t most) {
  Number sets = 1, binomial = 1;
  for (std::int64_t size = 1; size <= most && size <= things; ++size) {
    binomial = binomial * (things - size + 1) / size;
    sets += binomial;
  }
  return sets;
}

// Takes out an input, which has a state that costs nothing.
template <typename Number>
void divide(std::vector<Number>& series, const StatesByCost& input) {
  for (std::int64_t sum = 0; sum < std::ssize(series); ++sum) {
    for (auto term = std::next(input.begin()); term != input.end() && term->first <= sum; ++term) {
      series[sum] -= series[sum - term->first] * term->second;
    }
    series[sum] /= input.begin()->second;
  }
}

}  // namespace bnn
