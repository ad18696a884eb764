#include "lib/search/count/count.hpp"

#include <algorithm>

#include "lib/base/control.hpp"
#include "lib/base/error.hpp"
#include "lib/compile/compile.hpp"
#include "lib/query/conclude.hpp"
#include "lib/search/attempt.hpp"
#include "lib/search/count/cut_count.hpp"
#include "lib/search/count/estimate.hpp"
#include "lib/search/count/witness_tally.hpp"

namespace bnn::search {
namespace {

constexpr double kSecond = 1e9;

std::shared_ptr<const Space> space_of(const Query& query, Readings readings) {
  return make_space(
      std::make_shared<Circuit>(compile(query, {.readings = readings, .budget_gates = false})),
      query.limits);
}

// Counts the models of one circuit, and adds that to what is known.
class Counting {
 public:
  Counting(const Query& query, Readings readings, const SolveOptions& options, Answer known = {})
      : query_(query),
        readings_(readings),
        options_(options),
        known_(std::move(known)),
        space_(space_of(query, readings)) {
    if (!counts_by_cells(query)) return;
    Query by_patterns = query;
    by_patterns.count = Count::Patterns;
    patterns_ = space_of(by_patterns, readings);
    const double patterns = point_count(*patterns_);
    if (patterns >= point_count(*space_) ||
        (patterns > 1e4 && exact_effort() > sweep_effort(*space_))) {
      patterns_.reset();
    }
  }

  Answer run() {
    if (options_.engine == Engine::Search) return estimate(patience());
    if (options_.engine == Engine::Cut) return by_cut();
    const double effort = exact_effort();
    if (options_.engine == Engine::Enumerate || effort <= kSecond) return exact();
    if (std::optional<Answer> counted = try_cut(std::min(effort / 16, kSecond)))
      return std::move(*counted);
    // The estimate comes first: it is quick, and stands in when the exact count is cut short.
    const double reach = time_limit() ? 2 * time_limit().value_or(0) * options_.threads : 600;
    const bool in_reach = effort <= reach * kSecond;
    Answer estimated = estimate(in_reach ? effort / 16 : patience());
    if (!in_reach || estimated.verdict == Verdict::Unsat) return estimated;
    try {
      Answer counted = exact();
      return stopped() && estimated.tally ? estimated : counted;
    } catch (const Stopped&) {
      return estimated;
    }
  }

 private:
  double patience() const { return time_limit() ? 1e18 : 60 * kSecond; }

  double exact_effort() const {
    constexpr double kWeighing = 200;
    if (!patterns_) return sweep_effort(*space_);
    return sweep_effort(*patterns_) + kWeighing * point_count(*patterns_);
  }

  Answer exact() const {
    const Space& space = patterns_ ? *patterns_ : *space_;
    const auto tally = patterns_ ? cell_tally(query_, space, options_.threads) : point_tally();
    Sweep sweep(space);
    for (Effort effort = 64 * kFirstSlice; !sweep.done() && !stopped();
         effort = next_slice(effort)) {
      sweep.advance(effort, options_.threads, [&](const Hits& hits) {
        tally->add(hits);
        return false;
      });
      report_progress(sweep.progress());
    }
    const std::string total = tally->total();
    if (sweep.done() && !stopped()) return answer_with({total, total}, "enumerate");
    return cut_short("enumerate", fmt::format("it found {} witnesses in {:.3g}% of the region",
                                              total, 100 * sweep.progress()));
  }

  std::optional<Answer> advance_cut(Effort effort) {
    const std::optional<std::string> total =
        cut_ ? cut_->advance(effort, options_.threads) : std::nullopt;
    return total ? std::optional(answer_with({*total, *total}, "cut")) : std::nullopt;
  }

  Answer by_cut() {
    const CutCount& cut = cut_.emplace(query_, readings_);
    for (Effort effort = kFirstSlice; cut.note().empty(); effort = next_slice(effort)) {
      if (std::optional<Answer> counted = advance_cut(effort)) return std::move(*counted);
      report_progress(cut.progress());
    }
    return cut_short("cut", cut.note());
  }

  // After a first look, it goes on only at a pace that could end within a few times the effort.
  std::optional<Answer> try_cut(double most_effort) {
    constexpr std::int64_t kMostBudgetSteps = 20'000;  // each is a gate
    constexpr double kFirstLook = 30 * kMillisecond;
    std::int64_t states = 0;
    for (const Choice& axis : space_->axes) states += axis.state_count();
    if (space_->budget && states > kMostBudgetSteps) return std::nullopt;
    const CutCount& cut = cut_.emplace(query_, readings_);
    double spent = 0;
    for (Effort effort = kFirstSlice;
         spent < std::min(most_effort, kFirstLook + 8 * most_effort * cut.progress());
         effort = next_slice(effort)) {
      if (std::optional<Answer> counted = advance_cut(effort)) return counted;
      spent += static_cast<double>(effort);
    }
    return std::nullopt;
  }

  // Sampling cannot tell that there is no witness, so until one is known the engines look too. Nor
  // does it end where they are rare, so the cut engine goes on counting beside it.
  Answer estimate(double most_effort) {
    Estimator estimator(*space_, options_);
    std::optional<Attempt> attempt;
    if (options_.engine == Engine::Auto && !known_.tally) attempt.emplace(query_, options_);
    for (Effort effort = kFirstSlice; most_effort > 0 && !stopped(); effort = next_slice(effort)) {
      if (const std::optional<Tally> count = estimator.advance(effort))
        return answer_with(*count, "sampling");
      report_progress(estimator.progress());
      most_effort -= static_cast<double>(effort);
      try {
        if (std::optional<Answer> counted = advance_cut(effort)) return std::move(*counted);
      } catch (const Stopped&) {
        break;
      }
      if (!attempt || estimator.hits() > 0 || stopped()) continue;
      const std::optional<Answer> decided = attempt->advance(effort);
      if (decided && decided->verdict == Verdict::Unsat)
        return answer_with({"0", "0"}, decided->source);
      if (decided) attempt.reset();
    }
    return cut_short("sampling",
                     fmt::format("{} of {} samples are witnesses, too few for an estimate",
                                 estimator.hits(), estimator.samples()));
  }

  Answer cut_short(const std::string& source, std::string remark) const {
    Answer answer = conclude(query_, {}, {source}, known_);
    if (stopped()) answer.reasons.push_back(stop_reason());
    answer.reasons.push_back({Reason::Kind::Remark, std::move(remark)});
    return answer;
  }

  Answer answer_with(Tally tally, const std::string& source) const {
    return conclude(query_, space_->circuit->legend, {.source = source, .count = std::move(tally)},
                    known_);
  }

  const Query& query_;
  Readings readings_;
  const SolveOptions& options_;
  std::optional<CutCount> cut_;
  Answer known_;
  std::shared_ptr<const Space> space_;
  std::shared_ptr<const Space> patterns_;  // where weighing these is the cheaper way
};

}  // namespace

Answer count_witnesses(const Query& query, const SolveOptions& options) {
  if (options.engine == Engine::Sat || options.engine == Engine::Ceg) {
    fail(
        "the sat and ceg engines do not count; use auto, enumerate, cut, or search for an "
        "estimate");
  }
  Answer answer = Counting(query, Readings::Some, options).run();
  if (!answer.has_reason(Reason::Kind::CountsDiffer)) return answer;
  // Bounds on the neurons are coarse: the engines may yet show that there is no witness, or one.
  Attempt attempt(query, options);
  std::optional<Answer> decided;
  for (Effort effort = kFirstSlice; !decided && !stopped(); effort = next_slice(effort))
    decided = attempt.advance(effort);
  if (decided && decided->verdict != Verdict::Sat) {
    if (decided->verdict == Verdict::Unknown) return answer;
    return conclude(query, {}, {.source = decided->source, .count = Tally{"0", "0"}},
                    {.tally = Tally{"0", "0", answer.tally->region_size}});
  }
  if (decided) answer.tally->low = "1";
  try {
    return Counting(query, Readings::Every, options, answer).run();
  } catch (const Stopped&) {
    answer.reasons.push_back(stop_reason());
    return answer;
  }
}

}  // namespace bnn::search
