// The trees take turns with equal efforts, and are split between turns by rules that do not know
// the number of threads. Many trees also help one core: a witness may lie in any of them.
#include "lib/search/cut/cut_search.hpp"

#include <algorithm>

#include "lib/base/control.hpp"
#include "lib/base/parallel.hpp"
#include "lib/circuit/layers.hpp"

namespace bnn::search {
namespace {

constexpr std::size_t kMostTreeBytes = std::size_t{256} << 20;
constexpr std::size_t kMostTrees = 64;
// One more tree, and a longer turn, for each such effort spent.
constexpr Effort kEffortForTree = kMillisecond;
constexpr Effort kShortestTurn = kMillisecond / 4, kLongestTurn = 8 * kMillisecond;

Finding too_large() {
  return {.kind = Finding::Kind::GaveUp,
          .source = "cut",
          .note = "the circuit is too large for the cut engine"};
}

}  // namespace

CutSearch::CutSearch(std::shared_ptr<const Circuit> circuit, std::optional<Weighing> counting,
                     RefutationLog* log)
    : circuit_(std::move(circuit)), counting_(counting), log_(log) {}

void CutSearch::spread_out() {
  const std::size_t wanted =
      log_ != nullptr ? 1 : std::min<std::size_t>(1 + spent_ / kEffortForTree, kMostTrees);
  std::stable_sort(trees_.begin(), trees_.end(),
                   [](const auto& a, const auto& b) { return a->share_left() > b->share_left(); });
  for (std::size_t index = 0; index < trees_.size() && trees_.size() < wanted; ++index) {
    if (std::unique_ptr<Tree> half = trees_[index]->split()) trees_.push_back(std::move(half));
  }
}

Finding CutSearch::advance(Effort effort, int threads) {
  if (!problem_) {
    if (weight_count(*circuit_) > kMostTreeWeights) return too_large();
    trees_.push_back(std::make_unique<Tree>(problem_.emplace(*circuit_, counting_), log_));
  }
  for (granted_ += effort; spent_ < granted_ && !trees_.empty();) {
    spread_out();
    const Effort count = std::ssize(trees_);
    const Effort turn =
        std::clamp(std::min(spent_ / 8, granted_ - spent_) / count, kShortestTurn, kLongestTurn);
    for (const auto& tree : trees_) spent_ -= tree->spent();
    std::vector<std::optional<Assignment>> witnesses(count);
    const auto winner = first_success(count, threads, [&](const Task& task) {
      witnesses[task.index] = trees_[task.index]->advance(turn);
      return witnesses[task.index].has_value();
    });
    if (winner) return Finding::found("cut", circuit_, std::move(witnesses[*winner]).value());
    throw_if_stopped();
    std::size_t bytes = 0;
    for (const auto& tree : trees_) {
      bytes += tree->bytes();
      spent_ += tree->spent();
      problem_->nogoods.take_from(tree->new_nogoods());
      if (tree->is_done()) count_ += tree->count();
    }
    if (bytes > kMostTreeBytes) return too_large();
    std::erase_if(trees_, [](const auto& tree) { return tree->is_done(); });
  }
  double left = 0;
  for (const auto& tree : trees_) left += tree->share_left();
  return {.kind = trees_.empty() ? Finding::Kind::Refuted : Finding::Kind::Open,
          .source = "cut",
          .progress = 1 - left};
}

}  // namespace bnn::search
