// Independent runs, each of which takes gradient steps and then anneals. They differ in where they
// start, which way to the goal they aim at, and how long they last: lengths follow Luby's sequence,
// so no length needs tuning. A run depends only on the seed and its number.
#include <algorithm>
#include <bit>

#include "lib/base/parallel.hpp"
#include "lib/circuit/layers.hpp"
#include "lib/search/engines.hpp"
#include "lib/search/local/descend.hpp"

namespace bnn::search {
namespace {

// In a long slice runs start in groups, on credit if need be, to keep several cores busy.
constexpr int kRunsAtOnce = 4;
constexpr Effort kLongSlice = 32 * kMillisecond;

constexpr int kUnguidedEvery = 7;
constexpr double kMostHaze = 15;

// Each run draws its first temperature. A descent ends near a witness, so it is kept cooler.
struct Warmth {
  double least, spread;
  double at(double share) const { return least + spread * share; }
};
constexpr Warmth kWarmthAlone{0.05, 0.5}, kWarmthAfterDescent{0.02, 0.15};

// 1, 1, 2, 1, 1, 2, 4, ...
std::int64_t luby(std::uint64_t index) {
  for (++index; !std::has_single_bit(index + 1);) index -= std::bit_floor(index) - 1;
  return static_cast<std::int64_t>((index + 1) / 2);
}

class Runner {
 public:
  Runner(const Space& space, std::uint64_t seed)
      : wiring_(*space.circuit),
        home_(space, wiring_),
        neighbourhood_(space),
        candidates_(space),
        pass_effort_(500 + 4 * static_cast<Effort>(wiring_.first_reader.back()) +
                     20 * Effort{wiring_.circuit.variable_count} +
                     weight_count(wiring_.circuit) / 20),
        seed_(seed) {}

  // Half goes to gradient steps, where the run takes them.
  Effort effort_of(std::uint64_t number) const { return 2 * steps_of(number) * pass_effort_; }

  std::optional<std::vector<Var>> run(std::uint64_t number) const {
    Run run{home_, Loss(wiring_), Random(seed_, number),
            MeanField(wiring_.circuit, wiring_.matrices)};
    if (run.loss.measure(run.cursor.tracker()) == 0) return run.cursor.moved();
    if (neighbourhood_.empty()) return std::nullopt;
    if (number >= 2 && run.random.chance(0.75)) neighbourhood_.scatter(run.cursor, run.random);
    const std::vector<Lit> aims = run.loss.alternatives(run.cursor.tracker());
    if (number >= 1 && run.random.chance(0.9)) {
      run.loss.aim_at(aims[run.random.early(1 + run.random.below(std::ssize(aims)))]);
    }
    return reaches_witness(run, number) ? std::optional(run.cursor.moved()) : std::nullopt;
  }

 private:
  static int steps_of(std::uint64_t number) {
    constexpr std::int64_t kLongest = 256;
    return static_cast<int>(32 * std::min(luby(number / kRunsAtOnce), kLongest));
  }

  bool reaches_witness(Run& run, std::uint64_t number) const {
    const double draw = run.random.fraction();
    // Gradients do not see that the two points of a pair must stay together. Some other runs do
    // without them too, in case they mislead.
    if (wiring_.circuit.pairs || number % kUnguidedEvery == kUnguidedEvery - 1) {
      return anneal(run, neighbourhood_, effort_of(number), kWarmthAlone.at(draw * draw));
    }
    // A wide blur suits first layers that sum many raw inputs.
    const double haze = number % 2 == 0 ? 1 : 1 + kMostHaze * run.random.fraction();
    return descend(run, candidates_, steps_of(number), static_cast<float>(haze)) ||
           anneal(run, neighbourhood_, effort_of(number) / 2, kWarmthAfterDescent.at(draw * draw),
                  pass_effort_);
  }

  Wiring wiring_;
  Cursor home_;
  Neighbourhood neighbourhood_;
  Candidates candidates_;
  Effort pass_effort_;  // of one gradient step
  std::uint64_t seed_;
};

class LocalSearch : public Decider {
 public:
  LocalSearch(std::shared_ptr<const Space> space, std::uint64_t seed, Effort patience)
      : space_(std::move(space)), seed_(seed), patience_(patience) {}

  Finding advance(Effort effort, int threads) override {
    if (!runner_) runner_.emplace(*space_, seed_);
    const std::uint64_t first = runs_;
    const int group = effort < kLongSlice ? 1 : kRunsAtOnce;
    for (credit_ += effort; credit_ > 0 || runs_ % group != 0; ++runs_) {
      credit_ -= runner_->effort_of(runs_);
      patience_ -= runner_->effort_of(runs_);
    }
    std::vector<std::optional<std::vector<Var>>> results(runs_ - first);
    const auto winner = first_success(results.size(), threads, [&](const Task& task) {
      results[task.index] = runner_->run(first + task.index);
      return results[task.index].has_value();
    });
    if (winner)
      return Finding::found("search", space_->circuit,
                            space_->assignment_at(results[*winner].value()));
    if (patience_ > 0 || stopped()) return {.source = "search"};
    return {.kind = Finding::Kind::GaveUp,
            .source = "search",
            .note = "local search found no witness, and cannot show that there is none"};
  }

 private:
  std::shared_ptr<const Space> space_;
  std::uint64_t seed_;
  Effort patience_;
  std::optional<Runner> runner_;
  Effort credit_ = 0;
  std::uint64_t runs_ = 0;
};

}  // namespace

std::unique_ptr<Decider> local_search(std::shared_ptr<const Space> space, std::uint64_t seed,
                                      Effort patience) {
  return std::make_unique<LocalSearch>(std::move(space), seed, patience);
}

}  // namespace bnn::search
