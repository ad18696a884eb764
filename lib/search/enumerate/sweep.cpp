#include "lib/search/enumerate/sweep.hpp"

#include <cmath>

#include "lib/base/parallel.hpp"

namespace bnn::search {

Sweep::Sweep(const Space& space)
    : space_(space), circuit_(*space.circuit), batch_effort_(batch_effort(*space.circuit)) {}

std::vector<Chunk> Sweep::next_round() {
  constexpr std::size_t kMostChunks = 1024;
  std::vector<Chunk> round;
  while (credit_ > 0 && round.size() < kMostChunks && !stopped()) {
    std::optional<Chunk> chunk = walk_->next();
    exhausted_ = !chunk;
    if (exhausted_) break;
    credit_ -= chunk->setup + chunk->batches * batch_effort_;
    round.push_back(std::move(*chunk));
  }
  return round;
}

std::optional<std::int64_t> Sweep::advance(Effort effort, int threads,
                                           const std::function<bool(const Hits&)>& take) {
  if (cut_short_ || stopped()) return std::nullopt;
  if (!walk_) walk_ = space_.is_box() ? box_walk(space_) : ball_walk(space_);
  if (evaluators_.size() < threads) evaluators_.resize(threads);
  for (credit_ += effort; credit_ > 0 && !done_;) {
    cut_short_ = true;
    const std::vector<Chunk> round = next_round();
    const auto taken = first_success(round.size(), threads, [&](const Task& task) {
      std::unique_ptr<SlicedEvaluator>& evaluator = evaluators_[task.worker];
      if (!evaluator) evaluator = std::make_unique<SlicedEvaluator>(space_, circuit_);
      const std::int64_t chunk = chunks_ + static_cast<std::int64_t>(task.index);
      bool enough = false;
      round[task.index].visit([&](std::span<const Var> moved, const Batch& batch) {
        const Lanes lanes = evaluator->witnesses(moved, batch);
        enough = lanes.first() && take({chunk, task.worker, moved, batch, lanes});
        return enough || stopped();
      });
      return enough;
    });
    if (taken) return chunks_ + static_cast<std::int64_t>(*taken);
    if (stopped()) break;
    cut_short_ = false;
    for (const Chunk& chunk : round) progress_ += chunk.share;
    chunks_ += std::ssize(round);
    done_ = exhausted_;
  }
  return std::nullopt;
}

double sweep_effort(const Space& space) {
  return std::ceil(point_count(space) / kLanes) * static_cast<double>(batch_effort(*space.circuit));
}

}  // namespace bnn::search
