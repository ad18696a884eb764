// The axes are gathered into small bundles, and each bundle's moves are sorted into shells of equal
// cost. A choice of shells from different bundles that the budget affords is a cell, and every
// point lies in exactly one cell. The points of a cell differ only within a few bundles, which is
// what makes a batch cheap. The flips have a budget and cells of their own, and each of those goes
// with each cell of each window.
#include <algorithm>
#include <deque>
#include <map>

#include "lib/base/control.hpp"
#include "lib/region/picks.hpp"
#include "lib/region/windows.hpp"
#include "lib/search/enumerate/walk.hpp"

namespace bnn::search {
namespace {

// The cells of one window. It starts at home.
class Cells {
 public:
  Cells(const Space& space, Window window, std::int64_t budget)
      : space_(space), window_(std::move(window)), budget_(budget), picks_(budget) {}

  // False at the end, which is at home again.
  bool next() {
    while (true) {
      if (!picks_.next()) {
        if (add_bundle()) continue;
        picks_.rewind();
        return false;
      }
      int missing = window_.needed_sides;
      for (const Picks::Pick pick : picks_.picks()) missing &= ~bundles_[pick.list].sides;
      if (missing == 0) return true;
      throw_if_stopped();
    }
  }

  void add_to(Product& cell) const {
    for (const auto [bundle, shell] : picks_.picks())
      cell.push_back(&bundles_[bundle].shells[shell]);
  }

 private:
  struct Bundle {
    int sides = 0;
    std::vector<Moves> shells;  // ascending in cost; staying at home is in none
  };
  struct PricedMove {
    std::int64_t cost = 0;
    std::vector<Var> flips;
  };

  // The affordable combinations of the moves so far with those of one more axis. Home stays first.
  std::vector<PricedMove> combined(const std::vector<PricedMove>& moves, int axis) const {
    std::vector<PricedMove> result = moves;
    const bool is_flip = space_.is_limited_flip(axis);
    for (std::int64_t state = 0; state < space_.state_count(axis); ++state) {
      if (state == space_.home[axis]) continue;
      const std::int64_t cost = is_flip ? 1 : space_.cost(axis, state);
      for (const PricedMove& move : moves) {
        if (move.cost + cost > budget_) continue;
        PricedMove& longer = result.emplace_back(PricedMove{move.cost + cost, move.flips});
        space_.add_differences(axis, space_.home[axis], state, longer.flips);
      }
    }
    return result;
  }

  // Bundles are built when the walk gets to them.
  bool add_bundle() {
    constexpr int kMostAxes = 8;
    constexpr std::int64_t kMostMoves = 2048;
    for (; bundled_ == window_.axes[sides_].size(); ++sides_, bundled_ = 0) {
      if (sides_ + 1 == std::ssize(window_.axes)) return false;
    }
    const std::vector<int>& axes = window_.axes[sides_];
    std::vector<PricedMove> moves(1);
    for (int count = 0; count < kMostAxes && bundled_ < axes.size(); ++count, ++bundled_) {
      if (count > 0 && std::ssize(moves) * space_.state_count(axes[bundled_]) > kMostMoves) break;
      moves = combined(moves, axes[bundled_]);
    }
    std::map<std::int64_t, Moves> by_cost;
    for (std::size_t i = 1; i < moves.size(); ++i) by_cost[moves[i].cost].add(moves[i].flips);
    Bundle& bundle = bundles_.emplace_back(Bundle{sides_});
    std::vector<std::int64_t> costs;
    for (auto& [cost, shell] : by_cost) {
      costs.push_back(cost);
      bundle.shells.push_back(std::move(shell));
    }
    picks_.add_list(std::move(costs));
    return true;
  }

  const Space& space_;
  Window window_;
  std::int64_t budget_;
  Picks picks_;
  std::deque<Bundle> bundles_;  // chunks point into it
  int sides_ = 0;
  std::size_t bundled_ = 0;  // of the axes on those sides
};

class BallWalk : public Walk {
 public:
  explicit BallWalk(const Space& space)
      : space_(space),
        windows_(space),
        flips_(space, {{space.flips}}, space.most_flips),
        points_(point_count(space)) {
    open_window();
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
      if (position_ == size) done_ = !next_cell();
    }
    return Chunk{[all = std::move(stretches)](const BatchVisitor& visitor) { visit(all, visitor); },
                 static_cast<double>(points) / points_, kChunkBatches};
  }

 private:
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

  bool open_window() {
    const int index = static_cast<int>(inputs_.size());
    if (index == windows_.count()) return false;
    inputs_.emplace_back(space_, windows_[index], space_.budget.value_or(0));
    return true;
  }

  // Home belongs to the first window, so later ones start with their next cell.
  bool next_cell() {
    const bool keeps_inputs = flips_.next();
    while (!keeps_inputs && !inputs_.back().next()) {
      if (!open_window()) return false;
    }
    position_ = 0;
    cell_.clear();
    inputs_.back().add_to(cell_);
    flips_.add_to(cell_);
    return true;
  }

  const Space& space_;
  Windows windows_;
  std::deque<Cells> inputs_;  // of the windows so far
  Cells flips_;
  double points_;
  Product cell_;
  std::int64_t position_ = 0;  // within the cell
  bool done_ = false;
};

}  // namespace

std::unique_ptr<Walk> ball_walk(const Space& space) { return std::make_unique<BallWalk>(space); }

}  // namespace bnn::search
