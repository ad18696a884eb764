#include "lib/search/solve.hpp"

#include <chrono>

#include "lib/base/error.hpp"
#include "lib/query/saliency.hpp"
#include "lib/search/attempt.hpp"
#include "lib/search/count/count.hpp"
#include "lib/search/minimize.hpp"

namespace bnn {
namespace {

search::Stop stop_for(const SolveOptions& options) {
  using Clock = std::chrono::steady_clock;
  return [&options, start = Clock::now()] {
    if (options.interrupt != nullptr && *options.interrupt) return true;
    if (!options.time_limit) return false;
    return std::chrono::duration<double>(Clock::now() - start).count() >= *options.time_limit;
  };
}

Answer decide(const Query& query, const SolveOptions& options, const search::Stop& stop) {
  if (stop()) return {.reasons = {search::stop_reason(options)}};
  search::Attempt attempt(query, options);
  for (search::Effort effort = search::kFirstSlice; !stop(); effort = search::next_slice(effort)) {
    if (std::optional<Answer> answer = attempt.advance(effort, stop)) return std::move(*answer);
    if (options.on_progress && attempt.progress() > 0) options.on_progress(attempt.progress());
  }
  Answer answer = attempt.known();
  answer.reasons.push_back(search::stop_reason(options));
  if (attempt.progress() > 0) {
    answer.reasons.push_back(
        {Reason::Kind::Remark,
         fmt::format("{:.3g}% of the region holds no witness", 100 * attempt.progress())});
  }
  return answer;
}

Answer answer_query(const Query& query, const SolveOptions& options, const search::Stop& stop) {
  if (options.salient_first && (query.minimize || query.count != Count::No)) {
    fail("trying the salient inputs first helps only to find a witness, not to minimize or count");
  }
  if (query.count != Count::No) return search::count_witnesses(query, options, stop);
  if (query.minimize) return search::minimize(query, options, stop);
  if (options.salient_first) {
    if (query.images.empty()) fail("inputs are salient only at an image, and this query has none");
    Query narrowed = query;
    narrowed.mask = salient_mask(query, *options.salient_first);
    if (Answer answer = decide(narrowed, options, stop); answer.witness) return answer;
  }
  return decide(query, options, stop);
}

}  // namespace

Answer solve(const Query& query, const SolveOptions& options) {
  return answer_query(query, options, stop_for(options));
}

Answer list_witnesses(Query query, std::int64_t most, std::int64_t least_cost,
                      const SolveOptions& options,
                      const std::function<void(const Answer&)>& found) {
  invariant(least_cost > 0 && (query.excluded.empty() || query.exclusion_cost == least_cost - 1));
  query.exclusion_cost = least_cost - 1;
  const search::Stop stop = stop_for(options);
  Answer answer;
  for (std::int64_t count = 0; count < most; ++count) {
    answer = answer_query(query, options, stop);
    if (!answer.witness) break;
    found(answer);
    query.excluded.push_back(answer.witness->points.back());
  }
  return answer;
}

}  // namespace bnn
