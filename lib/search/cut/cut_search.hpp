// The `cut` engine: a forest of search trees that share out one query.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lib/search/cut/tree.hpp"

namespace bnn::search {

inline constexpr std::int64_t kMostTreeWeights = 4'000'000;

class CutSearch : public Decider {
 public:
  // With a weighing it counts, and ends as Refuted however many witnesses there are. With a log,
  // which must outlive it, it keeps to one tree. The circuit is simplified and has its budget
  // gates.
  explicit CutSearch(std::shared_ptr<const Circuit> circuit, std::optional<Weighing> counting = {},
                     RefutationLog* log = nullptr);

  Finding advance(Effort effort, int threads) override;

  // Of the witnesses, once it has ended.
  const BigCount& count() const { return count_; }

 private:
  void spread_out();

  std::shared_ptr<const Circuit> circuit_;
  std::optional<Weighing> counting_;
  RefutationLog* log_;
  std::optional<CutProblem> problem_;
  std::vector<std::unique_ptr<Tree>> trees_;
  Effort granted_ = 0, spent_ = 0;
  BigCount count_;  // of the trees that are done
};

}  // namespace bnn::search
