#include "lib/search/count.hpp"

#include <algorithm>

#include "lib/base/error.hpp"
#include "lib/property/compile.hpp"
#include "lib/property/region_size.hpp"
#include "lib/search/attempt.hpp"
#include "lib/search/estimate.hpp"
#include "lib/search/witness_tally.hpp"

namespace bnn::search {
namespace {

constexpr double kSecond = 1e9;

std::shared_ptr<const Space> space_of(const Query& query) {
  return make_space(std::make_shared<Circuit>(compile(query, {.budget_gates = false})));
}

class Counting {
 public:
  Counting(const Query& query, const SolveOptions& options, const Stop& stop)
      : query_(query), options_(options), stop_(stop), space_(space_of(query)) {
    if (!counts_by_cells(query)) return;
    Query by_patterns = query;
    by_patterns.count = Count::Patterns;
    patterns_ = space_of(by_patterns);
    const double patterns = point_count(*patterns_);
    if (patterns >= point_count(*space_) ||
        (patterns > 1e4 && exact_effort() > sweep_effort(*space_))) {
      patterns_.reset();
    }
  }

  Answer run() {
    if (options_.engine == Engine::Search) return estimate(patience());
    const double effort = exact_effort();
    if (options_.engine == Engine::Enumerate || effort <= kSecond) return exact();
    // The estimate comes first: it is quick, and stands in when the exact count is cut short.
    const double reach = options_.time_limit ? 2 * *options_.time_limit * options_.threads : 600;
    const bool in_reach = effort <= reach * kSecond;
    Answer estimated = estimate(in_reach ? effort / 16 : patience());
    if (!in_reach || estimated.verdict == Verdict::Unsat) return estimated;
    Answer counted = exact();
    return counted.tally || !estimated.tally ? counted : estimated;
  }

 private:
  double patience() const { return options_.time_limit ? 1e18 : 60 * kSecond; }

  double exact_effort() const {
    constexpr double kWeighing = 200;
    if (!patterns_) return sweep_effort(*space_);
    return sweep_effort(*patterns_) + kWeighing * point_count(*patterns_);
  }

  void show(double progress) const {
    if (options_.on_progress) options_.on_progress(progress);
  }

  Answer exact() const {
    const Space& space = patterns_ ? *patterns_ : *space_;
    const auto tally = patterns_ ? cell_tally(query_, space, options_.threads) : point_tally();
    Sweep sweep(space, stop_);
    for (Effort effort = 64 * kFirstSlice; !sweep.done() && !stop_(); effort = next_slice(effort)) {
      sweep.advance(effort, options_.threads, stop_, [&](const Hits& hits) {
        tally->add(hits);
        return false;
      });
      show(sweep.progress());
    }
    if (sweep.done()) return answer_with({tally->total()}, "enumerate");
    return {
        .source = "enumerate",
        .note = fmt::format("{}; there are at least {} witnesses, with {:.3g}% of the region done",
                            stop_reason(options_), tally->total(), 100 * sweep.progress())};
  }

  // Sampling cannot tell that there is no witness, so until one is known the engines look too.
  Answer estimate(double most_effort) const {
    Estimator estimator(*space_, options_, stop_);
    std::optional<Attempt> attempt;
    if (options_.engine == Engine::Auto) attempt.emplace(query_, options_);
    for (Effort effort = kFirstSlice; most_effort > 0 && !stop_(); effort = next_slice(effort)) {
      if (const std::optional<std::string> count = estimator.advance(effort, stop_)) {
        return answer_with({*count, "", false, estimator.guarantee()}, "sampling");
      }
      show(estimator.progress());
      most_effort -= static_cast<double>(effort);
      if (!attempt || estimator.hits() > 0 || stop_()) continue;
      const std::optional<Answer> decided = attempt->advance(effort, stop_);
      if (decided && decided->verdict == Verdict::Unsat) return answer_with({"0"}, decided->source);
      if (decided) attempt.reset();
    }
    return {.source = "sampling",
            .note = fmt::format("{}{} of {} samples are witnesses, too few for an estimate",
                                stop_() ? stop_reason(options_) + "; " : "", estimator.hits(),
                                estimator.samples())};
  }

  Answer answer_with(Answer::Tally tally, const std::string& source) const {
    const Legend& legend = space_->circuit->legend;
    tally.region_size = region_size(query_, legend);
    const auto magnitude = [](const std::string& text) { return std::pair(text.size(), text); };
    if (magnitude(tally.count) > magnitude(tally.region_size)) {
      invariant(!tally.exact);
      tally.count = tally.region_size;
    }
    Answer answer{Verdict::Sat, true, source, legend.incomplete_because};
    if (tally.count == "0")
      answer.verdict = answer.note.empty() ? Verdict::Unsat : Verdict::Unknown;
    if (answer.note.empty() && !legend.exact_edge.empty()) {
      answer.note = "a knife edge is in reach and was read exactly: " + legend.exact_edge;
    }
    answer.tally = std::move(tally);
    return answer;
  }

  const Query& query_;
  const SolveOptions& options_;
  const Stop& stop_;
  std::shared_ptr<const Space> space_;
  std::shared_ptr<const Space> patterns_;  // where weighing these is the cheaper way
};

}  // namespace

Answer count_witnesses(const Query& query, const SolveOptions& options, const Stop& stop) {
  if (options.engine == Engine::Sat || options.engine == Engine::Ceg) {
    fail("the sat and ceg engines do not count; use auto, enumerate, or search for an estimate");
  }
  return Counting(query, options, stop).run();
}

}  // namespace bnn::search
