#include "lib/search/solve.hpp"

#include <chrono>

#include "lib/base/error.hpp"
#include "lib/query/saliency.hpp"
#include "lib/search/attempt.hpp"
#include "lib/search/count/count.hpp"
#include "lib/search/minimize.hpp"

namespace bnn {
namespace {

Answer decide(const Query& query, const SolveOptions& options) {
  search::Attempt attempt(query, options);
  for (search::Effort effort = search::kFirstSlice; !stopped();
       effort = search::next_slice(effort)) {
    if (std::optional<Answer> answer = attempt.advance(effort)) return std::move(*answer);
    if (attempt.progress() > 0) report_progress(attempt.progress());
  }
  Answer answer = attempt.known();
  answer.reasons.push_back(search::stop_reason());
  if (attempt.progress() > 0) {
    answer.reasons.push_back(
        {Reason::Kind::Remark,
         fmt::format("{:.3g}% of the region holds no witness", 100 * attempt.progress())});
  }
  return answer;
}

}  // namespace

Answer solve(const Query& query, const SolveOptions& options) try {
  if (options.salient_first && (query.minimize || query.count != Count::No)) {
    fail("trying the salient inputs first helps only to find a witness, not to minimize or count");
  }
  if (query.count != Count::No) return search::count_witnesses(query, options);
  if (query.minimize) return search::minimize(query, options);
  if (options.salient_first) {
    if (query.images.empty()) fail("inputs are salient only at an image, and this query has none");
    Query narrowed = query;
    narrowed.mask = salient_mask(query, *options.salient_first);
    if (Answer answer = decide(narrowed, options); answer.witness) return answer;
  }
  return decide(query, options);
} catch (const Stopped&) {
  return {.reasons = {search::stop_reason()}};
}

Answer list_witnesses(Query query, std::int64_t most, std::int64_t least_cost,
                      const SolveOptions& options,
                      const std::function<void(const Answer&)>& found) {
  invariant(least_cost > 0 && (query.excluded.empty() || query.exclusion_cost == least_cost - 1));
  query.exclusion_cost = least_cost - 1;

  Answer answer;
  for (std::int64_t count = 0; count < most; ++count) {
    answer = solve(query, options);
    if (!answer.witness) break;
    found(answer);
    query.excluded.push_back(answer.witness->points.back());
  }
  return answer;
}

}  // namespace bnn
