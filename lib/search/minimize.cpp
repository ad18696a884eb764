// Bisection on the budget. Small budgets are refuted quickly and large ones give witnesses quickly,
// so each round tries budgets with a fixed effort and closes in from both sides on those that it
// cannot decide. The next round doubles the effort, and resumes the recent attempts.
#include "lib/search/minimize.hpp"

#include <algorithm>
#include <cmath>
#include <list>

#include "lib/base/control.hpp"
#include "lib/query/conclude.hpp"
#include "lib/search/attempt.hpp"

namespace bnn::search {
namespace {

std::int64_t largest_cost(const Query& query) {
  std::int64_t cost = 0;
  for (const Interval range : query.model->domain.ranges) {
    cost = combine_costs(query.norm, cost, change_cost(query.norm, range.high - range.low));
  }
  return std::min(cost, query.budget.value_or(cost));
}

// The geometric middle: an optimum is usually far below the first witness.
std::int64_t middle(std::int64_t low, std::int64_t high) {
  const double mean = std::sqrt((static_cast<double>(low) + 1) * (static_cast<double>(high) + 1));
  return Interval{low, high}.nearest(static_cast<std::int64_t>(mean) - 1);
}

class Minimizer {
 public:
  Minimizer(const Query& query, const SolveOptions& options)
      : query_(query), options_(options), top_(largest_cost(query)), left_{0, top_} {}

  Answer run() {
    constexpr Effort kLongestSlice = Effort{1} << 50;
    for (Effort effort = kFirstSlice; left_.size() > 0 && !stopped();) {
      undecided_.reset();
      for (auto budget = next_budget(); budget && !stopped(); budget = next_budget()) {
        probe(*budget, effort);
      }
      effort = std::min(2 * effort, kLongestSlice);
    }
    return conclusion();
  }

 private:
  std::optional<std::int64_t> next_budget() {
    if (left_.size() <= 0) return std::nullopt;
    if (undecided_ && (undecided_->high < left_.low || undecided_->low > left_.high)) {
      undecided_.reset();
    }
    if (!undecided_) return best_.witness ? middle(left_.low, left_.high) : top_;
    if (undecided_->high < left_.high) return middle(undecided_->high + 1, left_.high);
    if (undecided_->low > left_.low) return middle(left_.low, undecided_->low - 1);
    return std::nullopt;
  }

  Attempt& attempt_at(std::int64_t budget) {
    const auto kept = std::find_if(attempts_.begin(), attempts_.end(),
                                   [&](const auto& entry) { return entry.first == budget; });
    if (kept != attempts_.end()) {
      attempts_.splice(attempts_.begin(), attempts_, kept);
    } else {
      constexpr std::size_t kMostKept = 6;
      if (attempts_.size() == kMostKept) attempts_.pop_back();
      Query narrowed = query_;
      if (budget < top_) narrowed.budget = budget;
      attempts_.emplace_front(budget, Attempt(std::move(narrowed), options_));
    }
    return attempts_.front().second;
  }

  void probe(std::int64_t budget, Effort effort) {
    std::optional<Answer> answer = attempt_at(budget).advance(effort);
    if (!answer) {
      const Interval before = undecided_.value_or(Interval{budget, budget});
      undecided_ = {std::min(before.low, budget), std::max(before.high, budget)};
      return;
    }
    const bool improves = answer->verdict != Verdict::Unknown;
    if (answer->witness) {
      left_.high = answer->replay.cost.value() - 1;
      best_ = std::move(*answer);
    } else {
      left_.low = budget + 1;
      if (improves) {
        lower_ = left_.low;
        refutation_ = {answer->source, answer->evidence, {}, true};
      }
      below_ = std::move(*answer);
    }
    attempts_.remove_if([&](const auto& entry) { return !left_.contains(entry.first); });
    if (improves && options_.on_bounds && lower_ <= top_) {
      options_.on_bounds(lower_, best_.replay.cost);
    }
  }

  Answer conclusion() const {
    if (left_.low > top_) return below_;
    if (best_.witness && best_.replay.cost == lower_)
      return conclude(query_, {}, refutation_, best_);
    Answer answer = best_;
    answer.lower_bound = lower_;
    answer.reasons = below_.reasons;
    if (left_.size() > 0) answer.reasons.push_back(stop_reason());
    return answer;
  }

  const Query& query_;
  const SolveOptions& options_;
  std::int64_t top_;
  Interval left_;                        // the budgets that are still worth trying
  std::optional<Interval> undecided_;    // those that this round's effort does not settle
  std::int64_t lower_ = 0;               // no witness costs less
  Outcome refutation_{.refuted = true};  // that shows it
  Answer best_, below_;                  // the answers just above and just below left_
  std::list<std::pair<std::int64_t, Attempt>> attempts_;  // the latest first
};

}  // namespace

Answer minimize(const Query& query, const SolveOptions& options) {
  return Minimizer(query, options).run();
}

}  // namespace bnn::search
