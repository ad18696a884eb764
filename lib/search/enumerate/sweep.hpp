#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "lib/search/enumerate/sliced_evaluator.hpp"
#include "lib/search/enumerate/walk.hpp"

namespace bnn::search {

// The witnesses of one batch; there is at least one.
struct Hits {
  std::int64_t chunk = 0;  // counted from the start of the walk
  int worker = 0;
  std::span<const Var> moved;
  const Batch& batch;
  const Lanes& lanes;
};

// Evaluates the batches of a walk on several threads.
class Sweep {
 public:
  explicit Sweep(const Space& space);

  // Unless this is called first, the sweep visits each point once.
  void follow(std::unique_ptr<Walk> walk) { walk_ = std::move(walk); }

  // Goes on until the effort is spent, or `take` returns true: then it gives the first such chunk.
  std::optional<std::int64_t> advance(Effort effort, int threads,
                                      const std::function<bool(const Hits&)>& take);
  bool done() const { return done_; }
  // Of the rounds that ran to their end.
  double progress() const { return progress_; }
  std::int64_t chunks() const { return chunks_; }

 private:
  std::vector<Chunk> next_round();

  const Space& space_;
  SlicedCircuit circuit_;
  Effort batch_effort_;
  std::unique_ptr<Walk> walk_;
  std::vector<std::unique_ptr<SlicedEvaluator>> evaluators_;
  Effort credit_ = 0;
  std::int64_t chunks_ = 0;
  double progress_ = 0;
  bool exhausted_ = false;
  bool cut_short_ = false;  // a stop has cost it a round, so it can never be done
  bool done_ = false;
};

// What it takes to visit every point, roughly.
double sweep_effort(const Space& space);

}  // namespace bnn::search
