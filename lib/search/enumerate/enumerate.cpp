// The complete direct engine: runs the circuit on every point of the region.
#include <map>
#include <mutex>

#include "lib/search/engines.hpp"
#include "lib/search/enumerate/sweep.hpp"

namespace bnn::search {
namespace {

class Enumerator : public Decider {
 public:
  explicit Enumerator(std::shared_ptr<const Space> space) : space_(std::move(space)) {}

  Finding advance(Effort effort, int threads) override {
    if (!sweep_) sweep_.emplace(*space_);
    std::mutex mutex;
    std::map<std::int64_t, std::vector<Var>> witnesses;
    const auto chunk = sweep_->advance(effort, threads, [&](const Hits& hits) {
      std::vector<Var> moved(hits.moved.begin(), hits.moved.end());
      hits.batch.add_flips_in(hits.lanes.first().value(), moved);
      const std::lock_guard lock(mutex);
      witnesses[hits.chunk] = std::move(moved);
      return true;
    });
    if (chunk)
      return Finding::found("enumerate", space_->circuit,
                            space_->assignment_at(witnesses.at(*chunk)));
    return {.kind = sweep_->done() ? Finding::Kind::Refuted : Finding::Kind::Open,
            .source = "enumerate",
            .progress = sweep_->progress()};
  }

 private:
  std::shared_ptr<const Space> space_;
  std::optional<Sweep> sweep_;
};

}  // namespace

std::unique_ptr<Decider> enumerator(std::shared_ptr<const Space> space) {
  return std::make_unique<Enumerator>(std::move(space));
}

}  // namespace bnn::search
