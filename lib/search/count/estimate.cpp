// The stopping rule of Dagum, Karp, Luby and Ross: sample until a fixed number of hits, and divide
// that number by the samples it took. The relative error is bounded however rare witnesses are;
// only the time depends on that.
#include "lib/search/count/estimate.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <mutex>
#include <numbers>

namespace bnn::search {
namespace {

double hits_needed(double error, double risk) {
  return 1 + (1 + error) * 4 * (std::numbers::e - 2) * std::log(2 / risk) / (error * error);
}

// To six digits, followed by zeros.
std::string decimal_of(double log10_value) {
  const auto zeros = std::max<std::int64_t>(static_cast<std::int64_t>(log10_value) - 5, 0);
  const auto leading = std::llround(std::pow(10.0, log10_value - zeros));
  return std::to_string(std::max(leading, 1LL)) + std::string(zeros, '0');
}

}  // namespace

Estimator::Estimator(const Space& space, const SolveOptions& options)
    : options_(options),
      sweep_(space),
      needed_(hits_needed(options.count_error, options.count_risk)) {
  sweep_.follow(sample_walk(space, options.seed, log10_size_));
}

std::optional<Tally> Estimator::advance(Effort effort) {
  std::mutex mutex;
  std::map<std::int64_t, Lanes> found;
  sweep_.advance(effort, options_.threads, [&](const Hits& hits) {
    const std::lock_guard lock(mutex);
    found[hits.chunk] = hits.lanes;
    return false;
  });
  found.erase(found.lower_bound(sweep_.chunks()), found.end());
  for (const auto& [chunk, lanes] : found) {
    for (int lane = 0; lane < kLanes; ++lane) {
      if (!lanes.has(lane) || static_cast<double>(++hits_) < needed_) continue;
      const auto samples = static_cast<double>(chunk * kLanes + lane + 1);
      const auto scaled = [&](double factor) {
        return decimal_of(log10_size_ + std::log10(needed_ / samples / factor));
      };
      const double error = options_.count_error;
      return Tally{scaled(1 + error), scaled(1 - error), "", scaled(1),
                   fmt::format("within {:g}% with probability at least {:g}", 100 * error,
                               1 - options_.count_risk)};
    }
  }
  return std::nullopt;
}

}  // namespace bnn::search
