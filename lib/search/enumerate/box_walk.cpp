// The inner axes run through all their states within a chunk, in batches that are built once. The
// outer axes count up like the digits of a number, and a subtree that interval bounds refute is
// skipped. The axes that disturb the circuit least go inside, where they leave most gates constant.
#include <algorithm>
#include <numeric>

#include "lib/search/enumerate/sliced_evaluator.hpp"
#include "lib/search/enumerate/walk.hpp"
#include "lib/search/local/cursor.hpp"

namespace bnn::search {
namespace {

constexpr std::int64_t kInnerPoints = std::int64_t{kChunkBatches} * kLanes;

// By the number of gates that a move changes, in trials at random points.
std::vector<int> axes_by_influence(const Space& space) {
  std::vector<int> order(space.axis_count());
  std::iota(order.begin(), order.end(), 0);
  constexpr int kMostAxes = 128;
  if (point_count(space) < 64 * kInnerPoints || space.axis_count() > kMostAxes) return order;

  constexpr int kTrials = 48;
  const Wiring wiring(*space.circuit);
  Cursor cursor(space, wiring);
  Random random(0, 0);
  std::vector<std::int64_t> influence(order.size());
  for (int trial = 0; trial < kTrials; ++trial) {
    for (const int axis : order) cursor.put(axis, random.below(space.state_count(axis)));
    cursor.settle();
    for (const int axis : order) {
      cursor.put(axis, (cursor.state(axis) + 1) % space.state_count(axis));
      cursor.settle();
      influence[axis] += cursor.tracker().last_changes();
      cursor.undo();
    }
  }
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return influence[a] < influence[b]; });
  return order;
}

class BoxWalk : public Walk {
 public:
  BoxWalk(const Space& space, const SlicedCircuit& circuit)
      : space_(space), bounds_(space, circuit) {
    std::int64_t points = 1;
    for (const int axis : axes_by_influence(space)) {
      const std::int64_t states = space.state_count(axis);
      const bool fits = inner_.empty() || points * states <= 8 * kInnerPoints;
      const bool inside = points < kInnerPoints && fits;
      (inside ? inner_ : outer_).push_back(axis);
      if (inside) points *= states;
    }
    std::reverse(outer_.begin(), outer_.end());
    digits_.resize(outer_.size());
    build_batches();
  }

  std::optional<Chunk> next() override {
    if (done_) return std::nullopt;
    // Bounds cost a fraction of a batch: the smallest subtrees are not worth it.
    if (depth_ + 2 <= outer_.size()) {
      if (bounds_.may_hold(moved_by(depth_), open_below(depth_))) {
        ++depth_;
        return Chunk{};
      }
      return Chunk{.share = leave_subtree(depth_)};
    }
    Chunk chunk{.batches = std::ssize(batches_)};
    chunk.visit = [this, moved = moved_by(outer_.size())](const BatchVisitor& visitor) {
      for (const Batch& batch : batches_) {
        if (visitor(moved, batch)) return;
      }
    };
    chunk.share = leave_subtree(outer_.size());
    return chunk;
  }

 private:
  void add_move(int axis, std::int64_t digit, std::vector<Var>& out) const {
    const std::int64_t home = space_.home[axis];
    space_.add_differences(axis, home, (home + digit) % space_.state_count(axis), out);
  }

  void build_batches() {
    std::vector<Moves> lists(inner_.size());
    Product product;
    for (int i = std::ssize(inner_) - 1; i >= 0; --i) {
      for (std::int64_t digit = 0; digit < space_.state_count(inner_[i]); ++digit) {
        std::vector<Var> move;
        add_move(inner_[i], digit, move);
        lists[i].add(move);
      }
      product.push_back(&lists[i]);
    }
    const std::int64_t size = size_of(product);
    for (std::int64_t from = 0; from < size;) {
      from += batches_.emplace_back().append(product, from, size - from);
    }
  }

  std::vector<Var> moved_by(std::size_t depth) const {
    std::vector<Var> moved;
    for (std::size_t i = 0; i < depth; ++i) add_move(outer_[i], digits_[i], moved);
    return moved;
  }

  std::vector<Var> open_below(std::size_t depth) const {
    std::vector<Var> open;
    for (const std::span<const int> axes : {std::span(inner_), std::span(outer_).subspan(depth)}) {
      for (const int axis : axes) {
        const std::vector<Var>& variables = space_.axes[axis].variables;
        open.insert(open.end(), variables.begin(), variables.end());
      }
    }
    return open;
  }

  // Steps past the points that share the first `depth` digits, and gives their share.
  double leave_subtree(std::size_t depth) {
    double share = 1;
    for (std::size_t i = 0; i < depth; ++i) share /= space_.state_count(outer_[i]);
    for (; depth > 0; --depth) {
      if (++digits_[depth - 1] < space_.state_count(outer_[depth - 1])) break;
      digits_[depth - 1] = 0;
    }
    depth_ = depth;
    done_ = depth == 0;
    return share;
  }

  const Space& space_;
  SlicedEvaluator bounds_;
  std::vector<int> inner_, outer_;
  std::vector<Batch> batches_;
  std::vector<std::int64_t> digits_;  // for each outer axis, its distance from home
  std::size_t depth_ = 0;             // bounds leave the shallower subtrees open
  bool done_ = false;
};

}  // namespace

std::unique_ptr<Walk> box_walk(const Space& space, const SlicedCircuit& circuit) {
  return std::make_unique<BoxWalk>(space, circuit);
}

}  // namespace bnn::search
