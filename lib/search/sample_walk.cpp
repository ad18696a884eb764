// Uniform samples of a space. Under a budget, a table of how many points each tail of the axes
// has at each cost gives the chance that the next few axes all stay at home, so a sample jumps
// from one moved axis to the next. Costs are rounded down for the table, and the samples that then
// turn out too dear count as misses.
#include <algorithm>
#include <cmath>

#include "lib/search/random.hpp"
#include "lib/search/walk.hpp"

namespace bnn::search {
namespace {

class SampleWalk : public Walk {
 public:
  SampleWalk(const Space& space, std::uint64_t seed)
      : space_(space), scale_(space), seed_(seed), tails_(space.axis_count() + 1) {
    tails_.back().points.assign(scale_.levels, 1);
    for (int axis = space.axis_count() - 1; axis >= 0; --axis) {
      Tail& tail = tails_[axis];
      tail.points = with_axis(tails_[axis + 1].points, space, axis, scale_);
      const int exponent = std::ilogb(tail.points.back());
      const long double factor = std::ldexp(1.0L, -exponent);
      for (long double& points : tail.points) points *= factor;
      tail.exponent = tails_[axis + 1].exponent + exponent;
    }
  }

  long double log10_size() const {
    return std::log10(tails_[0].points.back()) + tails_[0].exponent * std::log10(2.0L);
  }

  std::optional<Chunk> next() override {
    return Chunk{.visit = [this, stream = chunks_++](const BatchVisitor& visitor) {
      Random random(seed_, stream);
      Batch batch;
      if (space_.budget) {
        for (int lane = 0; lane < kLanes; ++lane) draw_from_ball(batch, lane, random);
      } else {
        draw_from_cube(batch, random);
      }
      batch.size = kLanes;
      visitor({}, batch);
    }};
  }

 private:
  // The points on the axes from one on, in units of 2^exponent.
  struct Tail {
    PointsWithin points;
    int exponent = 0;
  };

  void move(Batch& batch, int lane, int axis, std::int64_t state, std::vector<Var>& flips) const {
    flips.clear();
    space_.add_differences(axis, space_.home[axis], state, flips);
    for (const Var var : flips) batch.flips_of(var).set(lane);
  }

  void draw_from_cube(Batch& batch, Random& random) const {
    std::vector<Var> flips;
    for (int axis = 0; axis < space_.axis_count(); ++axis) {
      const Choice& choice = space_.axes[axis];
      const std::int64_t states = choice.state_count();
      // Where every spelling is a state of its own, each variable is a fair coin.
      if (choice.variables.size() < 63 && states == std::int64_t{1} << choice.variables.size()) {
        for (const Var var : choice.variables) {
          for (std::uint64_t& word : batch.flips_of(var).words) word = random.bits();
        }
        continue;
      }
      for (int lane = 0; lane < kLanes; ++lane) {
        move(batch, lane, axis, random.below(states), flips);
      }
    }
    batch.valid.set_run(0, kLanes);
  }

  // The points of one tail, in the units of an earlier one.
  long double points_of(const Tail& tail, int level, const Tail& unit) const {
    return std::ldexp(tail.points[level], tail.exponent - unit.exponent);
  }

  void draw_from_ball(Batch& batch, int lane, Random& random) const {
    std::vector<Var> flips;
    int left = scale_.levels - 1;
    std::int64_t spent = 0;
    for (auto tail = tails_.begin();;) {
      const long double drawn = random.fraction() * tail->points[left];
      const auto after = std::partition_point(tail + 1, tails_.end(), [&](const Tail& later) {
        return drawn < points_of(later, left, *tail);
      });
      if (after == tails_.end()) break;
      const int axis = static_cast<int>(after - tails_.begin()) - 1;
      const std::int64_t state = draw_move(axis, left, random);
      move(batch, lane, axis, state, flips);
      spent += space_.cost(axis, state);
      left -= static_cast<int>(space_.cost(axis, state) / scale_.unit);
      tail = after;
    }
    if (space_.affords(spent)) batch.valid.set(lane);
  }

  // A state other than home, as likely as there are ways to go on from it. By rejection: the
  // cheapest move leaves the most ways.
  std::int64_t draw_move(int axis, int left, Random& random) const {
    const PointsWithin& rest = tails_[axis + 1].points;
    const long double most = rest[left - space_.cheapest_move(axis) / scale_.unit];
    for (;;) {
      std::int64_t state = random.below(space_.axes[axis].state_count() - 1);
      if (state >= space_.home[axis]) ++state;
      const std::int64_t level = space_.cost(axis, state) / scale_.unit;
      if (level <= left && random.fraction() * most < rest[left - level]) return state;
    }
  }

  const Space& space_;
  CostScale scale_;
  std::uint64_t seed_;
  std::uint64_t chunks_ = 0;
  std::vector<Tail> tails_;
};

}  // namespace

std::unique_ptr<Walk> sample_walk(const Space& space, std::uint64_t seed, long double& log10_size) {
  auto walk = std::make_unique<SampleWalk>(space, seed);
  log10_size = walk->log10_size();
  return walk;
}

}  // namespace bnn::search
