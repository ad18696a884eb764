#include "lib/search/solve.hpp"

#include <cmath>
#include <deque>

#include "lib/base/error.hpp"
#include "lib/compile/saliency.hpp"
#include "lib/query/region.hpp"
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
  if (std::optional<Reason> obstacles = attempt.obstacles())
    answer.reasons.push_back(std::move(*obstacles));
  return answer;
}

// Most witnesses have others next to them, and trying one costs a replay instead of a search.
class Neighbours {
 public:
  void add(const Answer& answer) { waiting_.push_back(answer); }

  // A witness that differs from an earlier one in one input, by just enough not to be excluded.
  std::optional<Answer> next(const Query& query) {
    const bool is_squared = query.norm == Norm::Two;
    const auto step = 1 + (is_squared ? static_cast<std::int64_t>(std::sqrt(query.exclusion_cost))
                                      : query.exclusion_cost);
    if (query.minimize || change_cost(query.norm, step) <= query.exclusion_cost)
      return std::nullopt;
    constexpr int kMostReplays = 16;
    for (int replays = 0; replays < kMostReplays && !waiting_.empty() && !stopped();) {
      Witness witness = waiting_.front().witness.value();
      Point& point = witness.points.back();
      const int input = static_cast<int>(move_ / 2);
      point[input] += move_ % 2 == 0 ? step : -step;
      Answer answer = waiting_.front();
      move_ = (move_ + 1) % (2 * point.size());
      if (move_ == 0) waiting_.pop_front();
      if (!reach_of(query, input).contains(point[input])) continue;
      ++replays;
      answer.replay = replay(query, witness);
      answer.witness = std::move(witness);
      if (answer.replay.holds()) return answer;
    }
    return std::nullopt;
  }

 private:
  std::deque<Answer> waiting_;
  std::size_t move_ = 0;  // of the first: twice the input, plus 1 for downwards
};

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

  Neighbours neighbours;
  Answer answer;
  for (std::int64_t count = 0; count < most; ++count) {
    std::optional<Answer> near = neighbours.next(query);
    answer = near ? std::move(*near) : solve(query, options);
    if (!answer.witness) break;
    found(answer);
    neighbours.add(answer);
    query.excluded.push_back(answer.witness->points.back());
  }
  return answer;
}

}  // namespace bnn
