// The axes are gathered into small bundles, and each bundle's moves are sorted into shells of equal
// cost. A choice of shells from different bundles that the budget affords is a cell, and every
// point lies in exactly one cell. The points of a cell differ only within a few bundles, which is
// what makes a batch cheap. Cells come in colexicographic order: all of those on the first k
// bundles before any that moves the next.
#include <map>

#include "lib/search/enumerate/walk.hpp"

namespace bnn::search {
namespace {

struct Shell {
  std::int64_t cost = 0;
  Moves moves;
};

// Ascending in cost. Staying at home is in none of the shells.
using Bundle = std::vector<Shell>;

struct PricedMove {
  std::int64_t cost = 0;
  std::vector<Var> flips;
};

// The affordable combinations of the moves so far with those of one more axis. Home stays first.
std::vector<PricedMove> combined(const std::vector<PricedMove>& moves, const Space& space,
                                 int axis) {
  std::vector<PricedMove> result = moves;
  for (std::int64_t state = 0; state < space.state_count(axis); ++state) {
    if (state == space.home[axis]) continue;
    const std::int64_t cost = space.cost(axis, state);
    for (const PricedMove& move : moves) {
      if (!space.affords(move.cost + cost)) continue;
      PricedMove& longer = result.emplace_back(PricedMove{move.cost + cost, move.flips});
      space.add_differences(axis, space.home[axis], state, longer.flips);
    }
  }
  return result;
}

Bundle bundle_of(const std::vector<PricedMove>& moves) {
  std::map<std::int64_t, Moves> by_cost;
  for (std::size_t i = 1; i < moves.size(); ++i) by_cost[moves[i].cost].add(moves[i].flips);
  Bundle bundle;
  for (auto& [cost, shell] : by_cost) bundle.push_back({cost, std::move(shell)});
  return bundle;
}

class BallWalk : public Walk {
 public:
  explicit BallWalk(const Space& space)
      : space_(space), axes_(space.movable_axes()), points_(point_count(space)) {
    bundles_.reserve(axes_.size());  // chunks point into it
  }

  std::optional<Chunk> next() override {
    if (done_) return std::nullopt;
    constexpr std::int64_t kPoints = std::int64_t{kChunkBatches} * kLanes;
    std::vector<Stretch> stretches;
    std::int64_t points = 0;
    while (points < kPoints && !done_) {
      const std::int64_t size = size_of(cell_);
      const std::int64_t count = std::min(size - position_, kPoints - points);
      stretches.push_back({cell_, position_, position_ + count});
      points += count;
      position_ += count;
      if (position_ == size) next_cell();
    }
    return Chunk{[all = std::move(stretches)](const BatchVisitor& visitor) { visit(all, visitor); },
                 static_cast<double>(points) / points_, kChunkBatches};
  }

 private:
  struct Pick {
    std::size_t bundle = 0, shell = 0;
  };
  struct Stretch {
    Product cell;
    std::int64_t from = 0, to = 0;
  };

  static void visit(const std::vector<Stretch>& stretches, const BatchVisitor& visitor) {
    Batch batch;
    for (const Stretch& stretch : stretches) {
      for (std::int64_t from = stretch.from; from < stretch.to;) {
        from += batch.append(stretch.cell, from, stretch.to - from);
        if (!batch.full()) continue;
        if (visitor({}, batch)) return;
        batch.clear();
      }
    }
    if (batch.size > 0) visitor({}, batch);
  }

  // Bundles are built when the walk gets to them.
  bool add_bundle() {
    constexpr int kMostAxes = 8;
    constexpr std::int64_t kMostMoves = 2048;
    std::vector<PricedMove> moves(1);
    for (int count = 0; count < kMostAxes && bundled_ < axes_.size(); ++count) {
      const int axis = axes_[bundled_];
      if (count > 0 && std::ssize(moves) * space_.state_count(axis) > kMostMoves) break;
      moves = combined(moves, space_, axis);
      ++bundled_;
    }
    if (moves.size() > 1) bundles_.push_back(bundle_of(moves));
    return moves.size() > 1;
  }

  // Adds the first affordable pick from this one on. Later bundles are never cheaper.
  bool push_from(Pick pick) {
    for (;; pick = {pick.bundle + 1, 0}) {
      if (!picks_.empty() && pick.bundle == picks_.back().bundle) return false;
      if (pick.bundle == bundles_.size() && !add_bundle()) return false;
      const Bundle& bundle = bundles_[pick.bundle];
      if (pick.shell < bundle.size() && space_.affords(spent_ + bundle[pick.shell].cost)) break;
      if (pick.shell == 0) return false;
    }
    picks_.push_back(pick);
    cell_.push_back(&bundles_[pick.bundle][pick.shell].moves);
    spent_ += bundles_[pick.bundle][pick.shell].cost;
    return true;
  }

  void next_cell() {
    position_ = 0;
    for (Pick pick; !push_from(pick); ++pick.shell) {
      done_ = picks_.empty();
      if (done_) return;
      pick = picks_.back();
      picks_.pop_back();
      cell_.pop_back();
      spent_ -= bundles_[pick.bundle][pick.shell].cost;
    }
  }

  const Space& space_;
  std::vector<int> axes_;
  double points_;
  std::size_t bundled_ = 0;
  std::vector<Bundle> bundles_;
  std::vector<Pick> picks_;  // descending in bundle
  Product cell_;
  std::int64_t spent_ = 0;
  std::int64_t position_ = 0;  // within the cell
  bool done_ = false;
};

}  // namespace

std::unique_ptr<Walk> ball_walk(const Space& space) { return std::make_unique<BallWalk>(space); }

}  // namespace bnn::search
